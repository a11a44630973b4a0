package dev.collectives.internal.link.socket;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.wire.Secret;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link SocketLink}.
 *
 * @param self this process's incarnation id
 * @param tls null for connections in the clear
 */
public record SocketSettings(
        UUID self, Secret secret, @Nullable Tls tls, Ticker ticker, Tuning tuning, TransferCosts costs) {}
