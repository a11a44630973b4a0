package dev.collectives.internal.transport;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.wire.Secret;
import java.time.Duration;

/**
 * How a process deals with its peers.
 *
 * @param failureTimeout the silence after which a peer is lost
 */
public record TransportSettings(
        Tuning tuning,
        TransferCosts costs,
        AttachmentCache.Limits attachments,
        Duration failureTimeout,
        Secret secret) {}
