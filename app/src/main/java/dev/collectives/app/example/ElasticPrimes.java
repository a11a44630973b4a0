package dev.collectives.app.example;

import dev.collectives.CollectiveCluster;
import dev.collectives.ElasticRunner;
import dev.collectives.ReduceOp;
import java.util.stream.IntStream;

/** Counts primes, a block at a time. Half way, a rank is killed, and a spare takes its place at the last commit. */
final class ElasticPrimes {
    static final int KILLED = 128 + 9;

    private static final int BLOCKS = 20;
    private static final int BLOCK = 10_000;

    record Progress(int blocks, long primes) {}

    private ElasticPrimes() {}

    static String run(ElasticRunner runner, CollectiveCluster cluster) {
        Progress end = runner.run(Progress.class, () -> new Progress(0, 0), (world, state) -> {
            while (state.get().blocks < BLOCKS) {
                Progress done = state.get();
                if (done.blocks == BLOCKS / 2 && cluster.epoch() == 1 && world.rank() == world.size() - 1) {
                    Runtime.getRuntime().halt(KILLED);
                }
                long found = IntStream.range(done.blocks * BLOCK, (done.blocks + 1) * BLOCK)
                        .filter(number -> number % world.size() == world.rank() && isPrime(number))
                        .count();
                state.commit(new Progress(done.blocks + 1, done.primes + world.allReduce(found, ReduceOp.SUM)));
            }
            return state.get();
        });
        return "There are %s primes below %s, found in %s epochs"
                .formatted(end.primes, BLOCKS * BLOCK, cluster.epoch());
    }

    private static boolean isPrime(int number) {
        return number > 1
                && IntStream.rangeClosed(2, (int) Math.sqrt(number)).noneMatch(divisor -> number % divisor == 0);
    }
}
