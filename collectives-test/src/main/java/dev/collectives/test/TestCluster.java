package dev.collectives.test;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.internal.testing.RankThreads;
import dev.collectives.internal.world.WorldBuilder;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs ranks as threads of this JVM, on the real engine, without Hazelcast or Spring. Traffic stays on this host, and a
 * call's deadline is one minute. Of the variables and system properties, only {@code collectives.link} counts.
 *
 * <p>When a rank throws, the other ranks' calls fail and the first exception is rethrown to the caller. A checked
 * exception becomes the cause of an {@link IllegalStateException}. A run that exceeds its time limit, ten minutes by
 * default, fails with an {@link IllegalStateException} that has the stack trace of each unfinished rank.
 */
public final class TestCluster {
    private static final WorldSettings SETTINGS = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK);

    /** The code that each rank runs. */
    @FunctionalInterface
    public interface Body {
        void run(CollectiveTemplate collectives) throws Exception;
    }

    /** The code that each rank runs, with a result. */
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
        WorldSettings settings = SETTINGS.with(WorldBuilder.linkOfThisProcess());
        return LocalCluster.call(ranks, limit, _ -> settings, world -> body.call(world.template()));
    }
}
