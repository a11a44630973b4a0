package dev.collectives.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.check.CostVerifier;
import dev.collectives.internal.check.PlanSimulator;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompressedReductionTest {
    private static void prove(Planner planner, Operation operation, int size, int root) {
        Problem problem = new Problem(operation, GroupShape.onOneHost(size), root, Problem.Ordering.ANY);
        List<Plan> plans = IntStream.range(0, size)
                .mapToObj(rank -> planner.plan(problem, rank))
                .toList();
        new PlanSimulator(problem, plans, true).run();
        CostVerifier.require(planner.cost(problem), problem, plans);
    }

    @ParameterizedTest
    @EnumSource(names = {"ALL_REDUCE", "REDUCE_SCATTER", "REDUCE"})
    void itsPlansRoundAtMostTwiceAndGiveAllRanksTheSameBits(Operation operation) {
        IntStream.concat(IntStream.rangeClosed(2, 20), IntStream.of(64, 129))
                .forEach(size -> IntStream.range(0, operation == Operation.REDUCE ? Math.min(size, 20) : 1)
                        .forEach(
                                root -> assertThatCode(() -> prove(CompressedReduction.INSTANCE, operation, size, root))
                                        .doesNotThrowAnyException()));
    }

    @Test
    void theCheckerRefusesPlansThatRoundAtEveryHop() {
        assertThatThrownBy(() -> prove(new RingReduceScatter(), Operation.REDUCE_SCATTER, 4, 0))
                .hasMessageContaining("rounded more than twice");
    }

    @Test
    void theCheckerRefusesAnOwnerThatKeepsItsSumsUnrounded() {
        assertThatThrownBy(() -> prove(new DirectAllReduce(), Operation.ALL_REDUCE, 3, 0))
                .hasMessageContaining("different bits");
    }
}
