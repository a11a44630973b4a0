package dev.collectives.oracle;

import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveWorld;
import dev.collectives.device.CudaStandIn;
import dev.collectives.plan.Operation;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Runs the oracle on device memory as one process of a world, and prints the stand-in's counters. */
final class DeviceOracleRank {
    private static final int[] BOUNDARIES = {8, 1000, 64 << 10, 256 << 10};

    private DeviceOracleRank() {}

    static void compare(Function<Operation, CollectiveTemplate> views, long seed, int repeats, int[] boundaries) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int repeat = 0; repeat < repeats; repeat++) {
            for (Operation operation : Operation.values()) {
                new RandomCall(views.apply(operation), operation, random.nextLong(), boundaries, _ -> true, true).run();
            }
        }
    }

    public static void main(String[] args) {
        if (System.getProperty("collectives.ucx.home") != null) {
            CudaStandIn.loadForUcx();
        }
        try (CollectiveWorld world = CollectiveWorld.builder().join()) {
            // While it starts, UCX frees memory without a current context, which the stand-in counts as a breach.
            CudaStandIn.reset();
            CudaStandIn.fail(args[0], 0, Long.MAX_VALUE);

            for (int algorithm = 0; algorithm < 3; algorithm++) {
                compare(OracleTest.forcing(world.template(), algorithm), algorithm, 1, BOUNDARIES);
            }
        }
        CudaStandIn.assertContractKept();
        for (CudaStandIn.Counter counter : CudaStandIn.Counter.values()) {
            System.out.println(counter + " " + counter.get());
        }
    }
}
