package dev.collectives.internal.engine.fault;

import dev.collectives.internal.wire.ConsensusMessage.Purpose;

/**
 * What a caller wants a group's survivors to agree on.
 *
 * @param call the name of the caller's operation in messages
 * @param endsOnAbort whether the request fails once a rank has aborted the group. No other failure ends it
 */
public record AgreementRequest(String call, Purpose purpose, Agreement.OutcomeChooser chooser, boolean endsOnAbort) {}
