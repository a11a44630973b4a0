package dev.collectives.test;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.group.LocalCluster;
import dev.collectives.internal.group.RankThreads;
import dev.collectives.internal.group.WorldSettings;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs ranks as threads of this JVM, on the real engine and real UCX, without Hazelcast or Spring. Traffic stays on this
 * host, and a call's deadline is one minute.
 *
 * <p>When a rank throws, the others are released, and what it threw is thrown here; a checked exception as the cause of an
 * {@link IllegalStateException}. A run that outlasts its time limit, which is ten minutes unless one is given, fails with an
 * {@link IllegalStateException} that shows where each unfinished rank is.
 */
public final class TestCluster {
    private static final WorldSettings SETTINGS = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK);

    /** What each rank does. */
    @FunctionalInterface
    public interface Body {
        void run(CollectiveTemplate collectives) throws Exception;
    }

    /** What each rank computes. */
    @FunctionalInterface
    public interface Computation<T extends @Nullable Object> {
        T call(CollectiveTemplate collectives) throws Exception;
    }

    private TestCluster() {}

    public static void run(int ranks, Body body) {
        run(ranks, RankThreads.DEFAULT_LIMIT, body);
    }

    public static void run(int ranks, Duration limit, Body body) {
        call(ranks, limit, collectives -> {
            body.run(collectives);
            return true;
        });
    }

    /** Returns the ranks' results, in rank order. */
    public static <T extends @Nullable Object> List<T> call(int ranks, Computation<T> body) {
        return call(ranks, RankThreads.DEFAULT_LIMIT, body);
    }

    /** Returns the ranks' results, in rank order. */
    public static <T extends @Nullable Object> List<T> call(int ranks, Duration limit, Computation<T> body) {
        return LocalCluster.call(ranks, limit, _ -> SETTINGS, world -> body.call(world.template()));
    }
}
