package dev.collectives.app.tune;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.tooling.CostModelFit;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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

    /** Returns the measured profile. All ranks get the same result. */
    static Profile of(CollectiveTemplate world) throws InterruptedException {
        TuningHooks trials = new TuningHooks(world);
        new JitWarmUp(world).runMixedCalls(TUNED);
        Profile.Setting setting = trials.setting();
        List<Profile.Timing> timings = new ArrayList<>();
        CostModelFit fit = new CostModelFit();
        for (TimedOperation operation : TUNED) {
            AlgorithmBenchmark benchmark = new AlgorithmBenchmark(world, trials, operation);
            String label = Collective.of(operation.planOperation()).label();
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
            for (Planner planner : trials.planners(operation.planOperation())) {
                List<Double> nanos = results.stream()
                        .map(micros -> Math.rint(1000 * requireNonNull(micros.get(AlgorithmCatalog.label(planner)))))
                        .toList();
                timings.add(new Profile.Timing(setting, label, AlgorithmCatalog.label(planner), sizes, nanos));
                Cost cost = planner.cost(trials.problem(operation.planOperation()));
                IntStream.range(0, sizes.size()).forEach(i -> fit.add(cost, sizes.get(i), nanos.get(i)));
            }
        }
        Profile before = Profile.BUILT_IN;
        TransferCosts transfers = new TransferProbe(world).measure(before.transfers());
        // If a group uses both links, its timings cannot separate them, so the network model is scaled by the probe.
        CostModel probed = before.network()
                .scaled(
                        transfers.perUcxMessage() / before.transfers().perUcxMessage(),
                        transfers.perUcxByte() / before.transfers().perUcxByte());
        boolean allRings = setting.sharedMemory() && setting.hosts() == 1;
        boolean allUcx = setting.hosts() == setting.ranks() || (!setting.sharedMemory() && setting.hosts() == 1);
        return new Profile(
                allRings ? fit.from(before.sharedMemory()) : before.sharedMemory(),
                allUcx ? fit.from(before.network()) : probed,
                transfers,
                timings);
    }
}
