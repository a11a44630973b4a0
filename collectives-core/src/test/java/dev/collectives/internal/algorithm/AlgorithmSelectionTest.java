package dev.collectives.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AlgorithmSelectionTest {

    private static final CostEstimator ESTIMATOR = new CostEstimator(Profile.BUILT_IN, true, Tuning.DEFAULT.segments());

    private static PlanCache cache(Map<String, String> forced, int size, int rank) {
        return new PlanCache(new AlgorithmCatalog(List.of(), forced), ESTIMATOR, GroupShape.onOneHost(size), rank);
    }

    /**
     * Returns rank 1's transfers in each phase, as {@code >peer:blocks} for a send and {@code <peer:blocks} for a
     * receive.
     */
    private static List<String> transfers(Operation operation, String algorithm, int size) {
        return cache(Map.of(operation.name(), algorithm), size, 1)
                .table(operation, 0, Problem.Ordering.ANY)
                .at(8)
                .plan()
                .phases()
                .stream()
                .map(phase -> phase.steps().stream()
                        .flatMap(step -> switch (step) {
                            case Step.Send send ->
                                Stream.of(
                                        ">" + send.peer() + ":" + send.source().count());
                            case Step.Receive receive ->
                                Stream.of("<" + receive.peer() + ":"
                                        + receive.target().count());
                            case Step.ReceiveReduce receive ->
                                Stream.of("<" + receive.peer() + ":"
                                        + receive.result().count());
                            default -> Stream.<String>empty();
                        })
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Test
    void plansAreTheKnownOnes() {
        assertThat(transfers(Operation.ALL_REDUCE, "recursive-doubling", 8))
                .containsExactly(">0:1 <0:1", ">3:1 <3:1", ">5:1 <5:1");
        assertThat(transfers(Operation.GATHER, "tree:2", 7)).containsExactly("<2:1 <3:1", ">0:3");
        assertThat(transfers(Operation.BROADCAST, "tree:2", 7)).containsExactly("<0:1", ">2:1 >3:1");
    }

    @SuppressWarnings("EnumOrdinal")
    @Test
    void theChoiceIsTheCheapestThatApplies() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 2000; trial++) {
            int size = random.nextInt(1, 70);
            Operation operation = Operation.values()[random.nextInt(Operation.values().length)];
            Problem problem = new Problem(
                    operation,
                    GroupShape.onHosts(
                            random.ints(size, 0, random.nextInt(1, 5)).toArray()),
                    random.nextInt(size),
                    Problem.Ordering.values()[random.nextInt(3)]);
            long bytes = random.nextLong(1L << random.nextInt(34));
            ToDoubleFunction<Planner> time = planner -> ESTIMATOR.candidates(planner, problem).stream()
                    .mapToDouble(candidate -> candidate.estimate().time().at(bytes))
                    .min()
                    .orElseThrow();

            Planner chosen = new PlanCache(AlgorithmCatalog.BUILT_IN, ESTIMATOR, problem.shape(), 0)
                    .table(operation, problem.root(), problem.ordering())
                    .at(bytes)
                    .planner();

            assertThat(chosen.appliesTo(problem)).isTrue();
            assertThat(time.applyAsDouble(chosen))
                    .isLessThanOrEqualTo(AlgorithmCatalog.BUILT_IN.candidates(problem, true).stream()
                                    .mapToDouble(time)
                                    .min()
                                    .orElseThrow()
                            * (1 + 1e-8));
        }
    }

    @Test
    void segmentsFitTheCacheUnlessAPlanHasManyRounds() {
        Function<Integer, Integer> segment = size -> cache(Map.of("allreduce", "ring"), size, 0)
                .table(Operation.ALL_REDUCE, 0, Problem.Ordering.ANY)
                .at(1L << 30)
                .segmentBytes();

        assertThat(segment.apply(2)).isEqualTo(1 << 20);
        assertThat(segment.apply(1024)).isEqualTo(16 << 20);
    }

    @Test
    void aForcedAlgorithmIsUsedWhereItApplies() {
        PlanCache plans = cache(Map.of("allreduce", "ring"), 5, 0);

        assertThat(plans.table(Operation.ALL_REDUCE, 0, Problem.Ordering.ANY)
                        .at(8)
                        .planner()
                        .name())
                .isEqualTo("ring");
        assertThat(plans.table(Operation.ALL_REDUCE, 0, Problem.Ordering.LEFT_FOLD)
                        .at(8)
                        .planner()
                        .name())
                .isIn("chain", "direct", "shared");
    }

    @Test
    void plansAreCachedAndEvictedPlansComeBackRight() {
        PlanCache plans = cache(Map.of("broadcast", "tree:2"), 600, 0);
        Plan first =
                plans.table(Operation.BROADCAST, 0, Problem.Ordering.ANY).at(8).plan();
        assertThat(plans.table(Operation.BROADCAST, 0, Problem.Ordering.ANY)
                        .at(16)
                        .plan())
                .isSameAs(first);

        IntStream.range(1, 600)
                .forEach(root -> plans.table(Operation.BROADCAST, root, Problem.Ordering.ANY)
                        .at(8)
                        .plan());

        Plan again =
                plans.table(Operation.BROADCAST, 0, Problem.Ordering.ANY).at(8).plan();
        assertThat(again).isNotSameAs(first);
        assertThat(again.phases()).isEqualTo(first.phases());
    }

    @ParameterizedTest
    @CsvSource({
        "allreduce,rign,It has: recursive-doubling[:radix]",
        "barrier,ring,dissemination",
        "alreduce,ring,allReduce",
        "broadcast,tree:1,radix",
        "allreduce,ring:2,no algorithm"
    })
    void anUnknownNameListsTheKnownOnes(String operation, String algorithm, String hint) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new AlgorithmCatalog(List.of(), Map.of(operation, algorithm)))
                .withMessageContaining(hint);
    }
}
