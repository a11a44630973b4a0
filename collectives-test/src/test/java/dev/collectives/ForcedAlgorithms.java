package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.TestCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs a test body once for each algorithm of an operation, on a view of a shared world that forces that algorithm. */
final class ForcedAlgorithms {
    private ForcedAlgorithms() {}

    static void withEachAlgorithm(Operation operation, LinkMode link, int ranks, TestCluster.Body body) {
        withEachAlgorithm(operation, link, Tuning.DEFAULT, ranks, body);
    }

    static void withEachAlgorithm(Operation operation, LinkMode link, Tuning tuning, int ranks, TestCluster.Body body) {
        for (Planner planner : algorithms(operation)) {
            try {
                SharedWorlds.run(
                        link,
                        tuning,
                        ranks,
                        world -> body.run(new TuningHooks(world.template()).forcing(operation, planner)));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "With %s by %s on %d ranks: %s".formatted(operation, planner.name(), ranks, e), e);
            }
        }
    }

    /** Returns one planner of each name. Of those that have a radix, that is the one with radix 2. */
    static List<Planner> algorithms(Operation operation) {
        Problem problem = new Problem(operation, GroupShape.onOneHost(2), 0, Problem.Ordering.ANY);
        Set<String> names = new HashSet<>();
        List<Planner> planners = AlgorithmCatalog.BUILT_IN.candidates(problem, true).stream()
                .filter(planner -> names.add(planner.name()))
                .toList();
        assertThat(planners).isNotEmpty();
        return planners;
    }
}
