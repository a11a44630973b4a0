package dev.collectives.app.tune;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.Case;
import dev.collectives.app.timing.Memory;
import dev.collectives.app.timing.Operation;
import dev.collectives.app.timing.Trial;
import dev.collectives.app.timing.WarmUp;
import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.group.Trials;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Times all algorithms of one operation. They run in turns, so that noise affects them equally. */
final class Contest {
    private static final int PASSES = 21;
    private static final double TURN_MICROS = 4_000;
    private static final int OUTLIERS = 3;
    private static final int FEWEST_CALLS = 3;
    private static final long LONG = 256 << 10;

    private final CollectiveTemplate world;
    private final Operation operation;
    private final List<CollectiveTemplate> entrants = new ArrayList<>();

    /** Maps an algorithm to its index in the candidates. Algorithms whose plans are equal on all ranks share one. */
    private final Map<String, Integer> entrantOf = new LinkedHashMap<>();

    Contest(CollectiveTemplate world, Trials trials, Operation operation) {
        this.world = world;
        this.operation = operation;
        Problem problem = trials.problem(operation.planned());
        Map<Object, Integer> byPlans = new HashMap<>();
        for (Planner planner : trials.planners(operation.planned())) {
            Object plans = IntStream.range(0, world.size())
                    .mapToObj(rank -> planner.plan(problem, rank))
                    .map(plan -> List.of(
                            plan.blocks(),
                            plan.phases().stream().map(Plan.Phase::steps).toList()))
                    .toList();
            entrantOf.put(Catalog.label(planner), byPlans.computeIfAbsent(plans, _ -> {
                entrants.add(trials.forcing(operation.planned(), planner));
                return entrants.size() - 1;
            }));
        }
    }

    /** Returns each algorithm's time in microseconds. All ranks get the same result. */
    Map<String, Double> run(long bytes) throws InterruptedException {
        double[][] turns = new double[entrants.size()][PASSES];
        try (Trial trial = new Trial(world, Case.of(operation, bytes), Memory.HEAP)) {
            // Each size runs different code, so it needs a warm-up of its own.
            new WarmUp(world)
                    .untilCompiled(
                            () -> entrants.forEach(entrant -> trial.medianMicros(entrant, bytes < LONG ? 50 : 1)));
            int[] calls = entrants.stream()
                    .mapToInt(entrant -> Math.max(
                            FEWEST_CALLS, (int) (TURN_MICROS / (2 * trial.medianMicros(entrant, FEWEST_CALLS)))))
                    .toArray();
            for (int pass = 0; pass < PASSES; pass++) {
                for (int i = 0; i < entrants.size(); i++) {
                    // If ranks outnumber cores, the pause lets the scheduler place them afresh.
                    Thread.sleep(1);
                    turns[i][pass] = trial.medianMicros(entrants.get(i), calls[i]);
                }
            }
        }

        Map<String, Double> micros = new LinkedHashMap<>();
        entrantOf.forEach((algorithm, entrant) -> micros.put(algorithm, typical(turns[entrant])));
        return micros;
    }

    /** The turns' times often form two clusters, and a median would jump between them. */
    private static double typical(double[] turns) {
        return Math.exp(DoubleStream.of(turns)
                .sorted()
                .skip(OUTLIERS)
                .limit(turns.length - 2L * OUTLIERS)
                .map(Math::log)
                .average()
                .orElseThrow());
    }
}
