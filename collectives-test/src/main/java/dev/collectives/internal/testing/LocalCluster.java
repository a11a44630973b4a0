package dev.collectives.internal.testing;

import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.world.AdvertisedServices;
import dev.collectives.internal.world.World;
import dev.collectives.internal.world.WorldStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Runs a world whose ranks are threads of this JVM, on the real engine and real links. */
public final class LocalCluster implements AutoCloseable {
    /**
     * How long a finished rank stays in the world, so that a rank that waits for it gets a timeout and not "has left".
     */
    private static final long LINGER_SECONDS = 5;

    /**
     * How long the other ranks have to end after one has failed. Its abort normally releases them with an error that
     * names it.
     */
    private static final Duration INTERRUPT_DELAY = Duration.ofSeconds(10);

    /** The code that each rank runs. */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object> {
        T run(World world) throws Exception;
    }

    private final List<World> worlds = new ArrayList<>();
    private final List<CompletableFuture<MemberRecord>> records = new ArrayList<>();

    /** Opens each rank's world. The worlds form in the first run. */
    public LocalCluster(int ranks, IntFunction<WorldSettings> settings) {
        try {
            for (int rank = 0; rank < ranks; rank++) {
                records.add(new CompletableFuture<>());
                worlds.add(
                        ranks == 1
                                ? World.alone(settings.apply(rank), AdvertisedServices.NONE)
                                : World.open(settings.apply(rank)));
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Runs the body in a new world. Returns each rank's result, or throws what the first rank to fail threw. */
    public static <T extends @Nullable Object> List<T> call(
            int ranks, IntFunction<WorldSettings> settings, Body<T> body) {
        return call(ranks, RankThreads.DEFAULT_LIMIT, settings, body);
    }

    public static <T extends @Nullable Object> List<T> call(
            int ranks, Duration limit, IntFunction<WorldSettings> settings, Body<T> body) {
        RankThreads<T> threads = new RankThreads<>(ranks, limit, INTERRUPT_DELAY);
        try (LocalCluster cluster = new LocalCluster(ranks, settings)) {
            return threads.call(cluster.new Run<>(body, true));
        }
    }

    /** Runs the body like {@link #call}, but the ranks stay in the world, so that another run can follow. */
    public <T extends @Nullable Object> List<T> run(Body<T> body) {
        return new RankThreads<T>(worlds.size(), RankThreads.DEFAULT_LIMIT, INTERRUPT_DELAY)
                .call(new Run<>(body, false));
    }

    /** Returns whether the world has formed, and no rank knows of a failure. */
    public boolean isWhole() {
        return worlds.stream()
                .allMatch(world -> world.status()
                        .filter(status -> status.state() == WorldStatus.State.WHOLE)
                        .isPresent());
    }

    @Override
    public void close() {
        worlds.forEach(World::close);
    }

    private static MemberRecord awaitRecord(CompletableFuture<MemberRecord> record) {
        try {
            return record.get(RankThreads.DEFAULT_LIMIT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the ranks were starting", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException("A rank has not started", e);
        }
    }

    private final class Run<T extends @Nullable Object> implements RankThreads.Work<T> {
        private final Body<T> body;
        private final boolean leavesWorld;
        private final CountDownLatch bodiesDone = new CountDownLatch(worlds.size());

        Run(Body<T> body, boolean leavesWorld) {
            this.body = body;
            this.leavesWorld = leavesWorld;
        }

        @Override
        public T run(int rank) throws Exception {
            World world = worlds.get(rank);
            if (worlds.size() > 1 && !records.get(rank).isDone()) {
                world.form(new FixedDiscovery(self -> {
                    records.get(rank).complete(self);
                    return new Membership(
                            rank,
                            records.stream().map(LocalCluster::awaitRecord).toList());
                }));
            }
            return body.run(world);
        }

        @Override
        public void afterRun(int rank, @Nullable Throwable failure) throws InterruptedException {
            if (failure == null && !leavesWorld) {
                return;
            }
            World world = worlds.get(rank);
            bodiesDone.countDown();
            try {
                if (failure == null) {
                    // Clear an interrupt that the body has left behind, so that it does not end this wait.
                    Thread.interrupted();
                    bodiesDone.await(LINGER_SECONDS, TimeUnit.SECONDS);
                } else if (world.status().filter(status -> status.rank() >= 0).isPresent()) {
                    world.template().abort(failure);
                }
            } finally {
                close(world);
            }
        }

        /** Closes one world at a time, because each unmapping takes a spin lock of every UCX context in the process. */
        private synchronized void close(World world) {
            world.close();
        }
    }
}
