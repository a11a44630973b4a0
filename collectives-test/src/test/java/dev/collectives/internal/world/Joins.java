package dev.collectives.internal.world;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import dev.collectives.internal.testing.FakeTicker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;

/** Joins that run on threads of their own, by a clock that stands still until a test moves it. */
final class Joins {
    final FakeTicker ticker = new FakeTicker();
    final int port = freePort();

    /** Returns a builder that sees no variable or system property. */
    WorldBuilder builder() {
        return builder(Map.of());
    }

    WorldBuilder builder(Map<String, String> variables) {
        return new WorldBuilder(Map.of(), variables, Map.of(), ticker);
    }

    WorldBuilder atCoordinator(int rank, int size) {
        return builder()
                .property("collectives.cluster.coordinator", "127.0.0.1:" + port)
                .property("collectives.cluster.rank", String.valueOf(rank))
                .property("collectives.cluster.size", String.valueOf(size));
    }

    /** Starts a rank that joins, and returns the sum of one more than each rank's number. */
    static Future<Integer> sum(Callable<CollectiveWorld> join) {
        return start(() -> {
            try (CollectiveWorld world = join.call()) {
                return world.template().allReduce(world.template().rank() + 1, ReduceOp.SUM);
            }
        });
    }

    static <T> Future<T> start(Callable<T> body) {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    static <T> List<T> results(List<Future<T>> ranks) throws InterruptedException, ExecutionException {
        List<T> results = new ArrayList<>();
        for (Future<T> rank : ranks) {
            results.add(rank.get());
        }
        return results;
    }

    static Throwable failure(Future<?> rank) {
        return catchThrowable(rank::get) instanceof ExecutionException e ? e.getCause() : null;
    }

    /** Returns the bootstrap of each place in an exchange among threads. */
    static List<Bootstrap> exchange(int size) {
        List<CompletableFuture<byte[]>> entries = new ArrayList<>();
        List<Bootstrap> places = new ArrayList<>();
        for (int place = 0; place < size; place++) {
            var own = new CompletableFuture<byte[]>();
            entries.add(own);
            places.add(mine -> {
                own.complete(mine);
                return results(List.copyOf(entries));
            });
        }
        return places;
    }

    /** The port is below the kernel's ephemeral range, so that no connection takes it meanwhile. */
    private static int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
            try (ServerSocket _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return port;
            } catch (IOException e) {
                if (attempt == 100) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }
}
