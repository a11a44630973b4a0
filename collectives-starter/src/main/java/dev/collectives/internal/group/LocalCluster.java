package dev.collectives.internal.group;

import dev.collectives.internal.cluster.FixedDiscovery;
import dev.collectives.internal.cluster.Roster;
import dev.collectives.internal.wire.MemberRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A world whose ranks are threads of this JVM, on the real engine and real UCX. */
public final class LocalCluster<T extends @Nullable Object> {
    /** A rank that is done stays a while, so that one that waits for it in vain gets its timeout and not "has left". */
    private static final long LINGER_SECONDS = 5;
    /** After a failure, how long the other ranks have to end: before they are interrupted, and again after. */
    private static final long GRACE_SECONDS = 10;

    /** What each rank does. */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object> {
        T run(World world) throws Exception;
    }

    private final List<World> worlds;
    private final List<CompletableFuture<MemberRecord>> records;
    private final Map<Integer, T> results = Collections.synchronizedMap(new TreeMap<>());
    private final CountDownLatch bodiesDone;
    /** Completes with the first failure, or with null once all ranks have closed. */
    private final CompletableFuture<@Nullable Throwable> outcome = new CompletableFuture<>();

    private final AtomicInteger running;

    private LocalCluster(List<World> worlds) {
        this.worlds = worlds;
        records = Stream.generate(CompletableFuture<MemberRecord>::new)
                .limit(worlds.size())
                .toList();

        bodiesDone = new CountDownLatch(worlds.size());
        running = new AtomicInteger(worlds.size());
    }

    /** Returns each rank's result, or throws what the first rank to fail threw. */
    public static <T extends @Nullable Object> List<T> call(
            int ranks, IntFunction<WorldSettings> settings, Body<T> body) {
        if (ranks < 1) {
            throw new IllegalArgumentException("A cluster needs at least one rank, but got " + ranks);
        }
        List<World> worlds = new ArrayList<>();
        try {
            for (int rank = 0; rank < ranks; rank++) {
                worlds.add(
                        ranks == 1
                                ? World.alone(settings.apply(rank), Services.NONE)
                                : World.open(settings.apply(rank)));
            }
            return new LocalCluster<T>(worlds).run(body);
        } finally {
            worlds.forEach(World::close);
        }
    }

    private List<T> run(Body<T> body) {
        List<Thread> threads = IntStream.range(0, worlds.size())
                .mapToObj(rank ->
                        Thread.ofPlatform().name("rank-" + rank).daemon().start(() -> runRank(rank, body)))
                .toList();
        try {
            Throwable failure = outcome.get();
            if (failure == null) {
                return Collections.unmodifiableList(new ArrayList<>(results.values()));
            }
            if (!bodiesDone.await(GRACE_SECONDS, TimeUnit.SECONDS)) {
                threads.forEach(Thread::interrupt);
                bodiesDone.await(GRACE_SECONDS, TimeUnit.SECONDS);
            }
            if (failure instanceof Error error) {
                throw error;
            }
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        } catch (InterruptedException | ExecutionException e) {
            threads.forEach(Thread::interrupt);
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the ranks were running", e);
        }
    }

    private void runRank(int rank, Body<T> body) {
        World world = worlds.get(rank);
        try {
            try {
                if (worlds.size() > 1) {
                    world.form(new FixedDiscovery(self -> {
                        records.get(rank).complete(self);
                        return new Roster(
                                rank,
                                records.stream().map(CompletableFuture::join).toList());
                    }));
                }
                results.put(rank, body.run(world));
            } catch (Throwable thrown) {
                if (outcome.complete(thrown)) {
                    thrown.addSuppressed(new Exception("Rank " + rank + " was the first to fail"));
                }
                if (world.status().filter(status -> status.rank() >= 0).isPresent()) {
                    world.template().abort(thrown);
                }
                return;
            } finally {
                bodiesDone.countDown();
            }
            // An interrupt that the body left behind is not meant for this wait.
            Thread.interrupted();
            bodiesDone.await(LINGER_SECONDS, TimeUnit.SECONDS);
        } catch (Throwable thrown) {
            outcome.complete(thrown);
        } finally {
            close(world);
            if (running.decrementAndGet() == 0) {
                outcome.complete(null);
            }
        }
    }

    /** One at a time: each unmapping takes a spin lock of every UCX context in the process. */
    private synchronized void close(World world) {
        try {
            world.close();
        } catch (RuntimeException | Error thrown) {
            outcome.complete(thrown);
        }
    }
}
