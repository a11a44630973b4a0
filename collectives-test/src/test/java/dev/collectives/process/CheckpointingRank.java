package dev.collectives.process;

import dev.collectives.CollectiveWorld;
import dev.collectives.ReduceOp;
import java.util.Arrays;

/** Counts in every element of its state, up to the number that it is given, and checks the state that it resumes from. */
final class CheckpointingRank {
    /** The state is long, so that many kills fall into a save. */
    private static final int LENGTH = 200_000;

    private CheckpointingRank() {}

    public static void main(String[] args) {
        long last = Long.parseLong(args[0]);
        try (CollectiveWorld world = CollectiveWorld.builder().join()) {
            long[] result = world.elastic().run(long[].class, () -> new long[LENGTH], (group, state) -> {
                long[] now = state.get();
                boolean isWhole =
                        now.length == LENGTH && Arrays.stream(now).distinct().count() == 1;
                System.out.println("resumed " + (isWhole ? now[0] : -1));
                while (now[0] < last) {
                    Arrays.fill(now, group.allReduce(now[0], ReduceOp.MIN) + 1);
                    state.commit(now);
                    System.out.println("committed " + now[0]);
                }
                return now;
            });
            System.out.println("ended " + result[0]);
        } catch (RuntimeException e) {
            System.out.println("ended " + e.getMessage());
        }
    }
}
