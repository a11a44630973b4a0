package dev.collectives.internal.group;

import dev.collectives.ClusterEvent;
import dev.collectives.internal.wire.Secret;
import java.net.InetAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How ranks are admitted, given up and replaced.
 *
 * @param minSize the fewest ranks that a recovery goes on with; null for all
 * @param beaconAddress where the {@link dev.collectives.internal.cluster.Beacon} listens, on a port of the range; 0 to 0 is any
 * @param events is called under the engine's lock, so it must only queue them
 */
public record MembershipSettings(
        Secret secret,
        Duration failureTimeout,
        Duration joinTimeout,
        @Nullable Integer minSize,
        InetAddress beaconAddress,
        int firstPort,
        int lastPort,
        Consumer<ClusterEvent> events) {
    public static final MembershipSettings LOOPBACK = new MembershipSettings(
            Secret.NONE,
            Duration.ofSeconds(20),
            Duration.ofMinutes(2),
            null,
            InetAddress.getLoopbackAddress(),
            0,
            0,
            _ -> {});
}
