package dev.collectives;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.TestCluster;
import java.util.List;
import java.util.Map;

/** Runs a test body once for each algorithm of an operation, in a world that forces that algorithm. */
final class ForcedAlgorithms {
    private ForcedAlgorithms() {}

    static void withEachAlgorithm(Operation operation, LinkMode link, int ranks, TestCluster.Body body) {
        withEachAlgorithm(operation, link, Tuning.DEFAULT, ranks, body);
    }

    static void withEachAlgorithm(Operation operation, LinkMode link, Tuning tuning, int ranks, TestCluster.Body body) {
        for (AlgorithmCatalog forced : forcingEachAlgorithm(operation)) {
            try {
                Clusters.inWorlds(ranks, link.settings(forced, tuning), world -> body.run(world.template()));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With " + forced.agreedSettings() + " on " + ranks + " ranks: " + e, e);
            }
        }
    }

    static List<AlgorithmCatalog> forcingEachAlgorithm(Operation operation) {
        Problem problem = new Problem(operation, GroupShape.onOneHost(2), 0, Problem.Ordering.ANY);
        return AlgorithmCatalog.BUILT_IN.candidates(problem).stream()
                .map(Planner::name)
                .distinct()
                .map(name -> new AlgorithmCatalog(List.of(), Map.of(operation.name(), name)))
                .toList();
    }
}
