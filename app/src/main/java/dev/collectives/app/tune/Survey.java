package dev.collectives.app.tune;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.Operation;
import dev.collectives.app.timing.WarmUp;
import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.cost.CostModel;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.Trials;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Planner;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures the costs of a world. */
final class Survey {
    private static final List<Operation> TUNED = List.of(
            Operation.BARRIER, Operation.ALL_REDUCE, Operation.BROADCAST, Operation.ALL_GATHER, Operation.ALL_TO_ALL);
    private static final List<Long> SIZES = LongStream.concat(
                    LongStream.of(8, 128), LongStream.iterate(1024, bytes -> bytes <= 16 << 20, bytes -> 4 * bytes))
            .boxed()
            .toList();

    private Survey() {}

    /** Returns the measured profile. All ranks get the same result. */
    static Profile of(CollectiveTemplate world) throws InterruptedException {
        Trials trials = new Trials(world);
        new WarmUp(world).mix(TUNED);
        Profile.Setting setting = trials.setting();
        List<Profile.Timing> timings = new ArrayList<>();
        ModelFit fit = new ModelFit();
        for (Operation operation : TUNED) {
            Contest contest = new Contest(world, trials, operation);
            String label = Collective.of(operation.planned()).label();
            if (world.rank() == 0) {
                System.err.println("Timing " + label + " on " + world.size() + " ranks");
            }
            List<Long> sizes = operation == Operation.BARRIER
                    ? List.of(8L)
                    : SIZES.stream()
                            .filter(bytes -> bytes * operation.outputBlocks(world.size()) <= SIZES.getLast())
                            .toList();
            List<Map<String, Double>> results = new ArrayList<>();
            for (long bytes : sizes) {
                results.add(contest.run(operation == Operation.BARRIER ? 0 : bytes));
            }
            for (Planner planner : trials.planners(operation.planned())) {
                List<Double> nanos = results.stream()
                        .map(micros -> Math.rint(1000 * requireNonNull(micros.get(Catalog.label(planner)))))
                        .toList();
                timings.add(new Profile.Timing(setting, label, Catalog.label(planner), sizes, nanos));
                Cost cost = planner.cost(trials.problem(operation.planned()));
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
