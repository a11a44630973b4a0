package dev.collectives.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Optimized;
import dev.collectives.Soak;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.PlanChecker;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@Optimized
class HierarchicalTest {
    static Stream<Arguments> algorithms() {
        return AlgorithmCatalog.BUILT_IN.planners().stream()
                .filter(HierarchicalAlgorithm.class::isInstance)
                .map(planner -> Arguments.argumentSet(AlgorithmCatalog.label(planner), planner));
    }

    private static GroupShape hostsOf(int hosts, int each) {
        return GroupShape.onHosts(
                IntStream.range(0, hosts * each).map(rank -> rank / each).toArray());
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void holdsOnRaggedHostsWhoseRanksAreNotAdjacent(Planner planner) {
        checkRaggedHosts(planner, IntStream.range(0, 20));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("algorithms")
    void holdsOnMoreRaggedHosts(Planner planner) {
        checkRaggedHosts(planner, IntStream.range(20, 120));
    }

    private static void checkRaggedHosts(Planner planner, IntStream seeds) {
        seeds.parallel().forEach(seed -> {
            SplittableRandom random = new SplittableRandom(seed);
            int hosts = random.nextInt(1, 10);
            IntStream places = IntStream.generate(() -> random.nextInt(1 + random.nextInt(hosts)))
                    .limit(random.nextInt(1, 30));
            PlanChecker.check(planner, GroupShape.onHosts((seed % 3 == 0 ? places.sorted() : places).toArray()));
        });
    }

    static List<Arguments> sampledAlgorithms() {
        return Soak.sample(algorithms().toList(), 11, "many hosts");
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("sampledAlgorithms")
    void holdsOnManyHostsAndOnOneLargeHost(Planner planner) {
        AlgorithmProofTest.checkSomeRoots(planner, hostsOf(256, 4));
        AlgorithmProofTest.checkSomeRoots(planner, hostsOf(1, 256));
    }

    @ParameterizedTest
    @EnumSource(names = {"BARRIER", "BROADCAST", "REDUCE", "ALL_REDUCE", "ALL_GATHER"})
    void isChosenByCostForHostsOfManyRanks(Operation operation) {
        PlanCache plans = new PlanCache(
                AlgorithmCatalog.BUILT_IN,
                new CostEstimator(Profile.BUILT_IN, true, Tuning.DEFAULT.segments()),
                hostsOf(8, 16),
                0);

        assertThat(plans.table(operation, 0, Problem.Ordering.ANY)
                        .at(operation == Operation.BARRIER ? 0 : 4096)
                        .planner()
                        .name())
                .isEqualTo("hierarchical");
    }
}
