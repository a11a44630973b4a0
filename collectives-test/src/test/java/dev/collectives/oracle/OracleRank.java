package dev.collectives.oracle;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.world.World;
import dev.collectives.plan.Operation;
import java.lang.reflect.Field;
import java.util.List;

/** A rank that runs a sample of the oracle on an emulated platform. The scripts in src/test/platforms read its output. */
final class OracleRank {
    private static final int[] SHORT_BOUNDARIES = {0, 8, 64, 1000, 4096};

    /** At this length UCX takes each kind of memory that it can by address, or as an IOV. */
    private static final int[] LONG_BOUNDARY = {160 << 10};

    private OracleRank() {}

    public static void main(String[] args) throws Exception {
        try (CollectiveWorld joined = CollectiveWorld.builder().join()) {
            IO.println("joined on " + System.getProperty("os.arch"));
            CollectiveTemplate world = joined.template();
            compare(world, Integer.getInteger("tests.calls", Integer.MAX_VALUE));
            report(joined);
            world.barrier();
            IO.println("oracle passed");
            Integer victim = Integer.getInteger("tests.victim");
            if (victim != null) {
                lose(victim, world);
            }
        }
    }

    private static void compare(CollectiveTemplate world, int calls) {
        long seed = 0;
        for (Operation operation : Operation.values()) {
            if (seed++ == calls) {
                return;
            }
            new RandomCall(world, operation, seed, SHORT_BOUNDARIES).run();
        }
        for (GuardedBuffer.Kind kind : GuardedBuffer.Kind.values()) {
            for (Operation operation : List.of(Operation.ALL_REDUCE, Operation.BROADCAST, Operation.ALL_GATHER)) {
                if (!kind.isOnDevice()) {
                    int[] length = operation == Operation.ALL_REDUCE ? SHORT_BOUNDARIES : LONG_BOUNDARY;
                    new RandomCall(world, operation, seed++, length)
                            .blockingIn(kind)
                            .run();
                }
            }
        }
    }

    private static void report(CollectiveWorld joined) throws ReflectiveOperationException {
        Field field = joined.getClass().getDeclaredField("world");
        field.setAccessible(true);
        World world = (World) field.get(joined);
        Inspector inspector = new Inspector(world);
        IO.println(inspector.lanes().orElseThrow().text());
        IO.println(inspector.rcache().orElseThrow().text());
        IO.println("registered " + inspector.rcache().orElseThrow().staging().buffers());
        world.status().orElseThrow().warnings().forEach(warning -> IO.println("warning: " + warning));
    }

    private static void lose(int victim, CollectiveTemplate world) throws Exception {
        if (world.rank() == victim) {
            new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
        }
        try {
            world.barrier();
        } catch (PeerFailedException e) {
            IO.println("PeerFailedException " + e.ranks() + " " + e.getMessage());
        }
    }
}
