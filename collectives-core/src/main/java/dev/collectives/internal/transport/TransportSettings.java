package dev.collectives.internal.transport;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Secret;

/**
 * The settings of a {@link Transport}.
 *
 * @param isNative whether the rank may read what Linux says of the host
 */
public record TransportSettings(
        Tuning tuning,
        TransferCosts costs,
        AttachmentCache.Limits attachments,
        Timeouts timeouts,
        Ticker ticker,
        Secret secret,
        long sharedMemoryBytes,
        boolean isNative) {}
