package dev.collectives.internal.transport;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.wire.Secret;
import java.time.Duration;

/**
 * The settings of a {@link Transport}.
 *
 * @param failureTimeout how long a watched peer may be silent before it is declared lost
 */
public record TransportSettings(
        Tuning tuning,
        TransferCosts costs,
        AttachmentCache.Limits attachments,
        Duration failureTimeout,
        Secret secret) {}
