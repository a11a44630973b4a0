package dev.collectives;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.net.Tls;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.world.World;
import dev.collectives.test.TestCluster;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Runs ranks as threads, with settings that {@code TestCluster} does not offer. */
public final class Clusters {
    /** Makes rings one cell long, and fragments and segments so short that a few kilobytes cross every boundary. */
    public static final Tuning TINY = new Tuning(1, 32 << 10, 256, 1, 32 << 10, List.of(4096));

    /** The link that the ranks use. */
    public enum LinkMode {
        SHARED_MEMORY,
        /** UCX, which itself may use shared memory. */
        UCX,
        TCP,
        SOCKET,
        /** The socket link under TLS. */
        TLS;

        public WorldSettings settings() {
            return settings(AlgorithmCatalog.BUILT_IN, Tuning.DEFAULT);
        }

        public WorldSettings settings(AlgorithmCatalog catalog, Tuning tuning) {
            UcxSettings ucx = this == TCP ? UcxSettings.LOOPBACK.withTransports("tcp") : UcxSettings.LOOPBACK;
            return new WorldSettings(
                            Duration.ofSeconds(60),
                            this == SHARED_MEMORY,
                            ucx,
                            catalog,
                            new TestCodec(),
                            Map.of(),
                            tuning)
                    .with(
                            switch (this) {
                                case SOCKET -> LinkSettings.SOCKET;
                                case TLS -> new LinkSettings(LinkKind.SOCKET, Tls.of(Certificates.RANK.context()));
                                default -> LinkSettings.UCX;
                            });
        }

        /** Runs the body in one of the {@link SharedWorlds}. */
        public void run(int ranks, TestCluster.Body body) {
            SharedWorlds.run(this, Tuning.DEFAULT, ranks, world -> body.run(world.template()));
        }

        /** Runs the body in a world of its own, for a test that breaks the world or needs it unused. */
        public void runInNewWorld(int ranks, TestCluster.Body body) {
            inWorlds(ranks, settings(), world -> body.run(world.template()));
        }

        /** Runs the body in one of the {@link SharedWorlds}, and returns the ranks' results. */
        public <T> List<T> call(int ranks, TestCluster.Computation<T> body) {
            return SharedWorlds.call(this, Tuning.DEFAULT, ranks, world -> body.call(world.template()));
        }
    }

    /** The code that each rank runs, with access to its internals. */
    public interface WorldBody {
        void run(World world) throws Exception;
    }

    private Clusters() {}

    /** Runs the body in a new world. */
    public static void inWorlds(int ranks, WorldSettings settings, WorldBody body) {
        LocalCluster.call(ranks, _ -> settings, world -> {
            body.run(world);
            return true;
        });
    }

    /** Returns Awaitility's {@code await()} without its pauses of 100 ms. */
    public static ConditionFactory await() {
        return Awaitility.await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2));
    }

    /** Returns once the thread has entered its call, and has waited in it for long enough to sleep. */
    static void awaitAsleepInCall(Thread thread) {
        await().until(() -> {
            StackTraceElement[] stack = thread.getStackTrace();
            return Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("parkNanos"))
                    && Arrays.stream(stack)
                            .noneMatch(frame -> frame.getClassName().endsWith("EngineLock"));
        });
    }

    public static long bytesSent(World world, int peer, Protocol protocol) {
        // Peer id 0 is the process itself, and the other ranks follow in rank order.
        int id = peer < world.template().rank() ? peer + 1 : peer;
        return world.engine()
                .locked(() -> world.engine().transport().peer(id).traffic().bytes(protocol));
    }
}
