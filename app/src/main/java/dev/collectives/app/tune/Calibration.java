package dev.collectives.app.tune;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.tooling.OperationInfo;
import dev.collectives.internal.tooling.ProfileBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Measures the costs of a world. */
final class Calibration {
    private static final List<TimedOperation> TUNED = List.of(
            TimedOperation.BARRIER,
            TimedOperation.ALL_REDUCE,
            TimedOperation.BROADCAST,
            TimedOperation.ALL_GATHER,
            TimedOperation.ALL_TO_ALL);
    private static final List<Long> SIZES = LongStream.concat(
                    LongStream.of(8, 128), LongStream.iterate(1024, bytes -> bytes <= 16 << 20, bytes -> 4 * bytes))
            .boxed()
            .toList();

    private Calibration() {}

    /** Returns the measured profile as JSON. All ranks get the same result. */
    static String measure(CollectiveTemplate world) throws InterruptedException {
        new JitWarmUp(world).runMixedCalls(TUNED);
        ProfileBuilder profile = new ProfileBuilder(world);
        for (TimedOperation operation : TUNED) {
            AlgorithmBenchmark benchmark = new AlgorithmBenchmark(world, operation);
            String label = new OperationInfo(operation.planOperation()).label();
            if (world.rank() == 0) {
                System.err.println("Timing " + label + " on " + world.size() + " ranks");
            }
            List<Long> sizes = operation == TimedOperation.BARRIER
                    ? List.of(8L)
                    : SIZES.stream()
                            .filter(bytes -> bytes * operation.outputBlocks(world.size()) <= SIZES.getLast())
                            .toList();
            List<Map<String, Double>> results = new ArrayList<>();
            for (long bytes : sizes) {
                results.add(benchmark.run(operation == TimedOperation.BARRIER ? 0 : bytes));
            }
            profile.add(operation.planOperation(), sizes, results);
        }
        return profile.json(new TransferProbe(world).measure());
    }
}
