package dev.collectives.internal.config;

import dev.collectives.ClusterEvent;
import dev.collectives.internal.wire.Secret;
import java.net.InetAddress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Says how ranks are admitted, evicted and replaced.
 *
 * @param minSize the fewest ranks that a recovery continues with; null for all
 * @param bindAddress where the liveness port listens, on a port from {@code firstPort} to {@code lastPort}; 0 to 0
 *     means any
 * @param events receives events under the engine's lock, so it must only queue them
 */
public record MembershipSettings(
        Secret secret,

        @Nullable Integer minSize,
        InetAddress bindAddress,
        int firstPort,
        int lastPort,
        Consumer<ClusterEvent> events) {
    public static final MembershipSettings LOOPBACK =
            Settings.DEFAULT.membership(InetAddress.getLoopbackAddress(), _ -> {});
}
