package dev.collectives.internal.algorithm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Optimized;
import dev.collectives.Soak;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.PlanChecker;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Proves every flat algorithm with the plan checker. */
@Optimized
class AlgorithmProofTest {
    /** The number of rounds or messages of these algorithms grows linearly with the group's size. */
    private static final Set<String> LINEAR = Set.of("ring", "direct", "pairwise", "scatter-allgather", "shared");

    static Stream<Arguments> algorithms() {
        List<Planner> otherRadices = List.of(
                new RecursiveDoublingAllReduce(5),
                new RecursiveDoublingAllReduce(100),
                new TreeBroadcast(7),
                new TreeGatherScatter(100));
        return Stream.concat(
                        AlgorithmCatalog.BUILT_IN.planners().stream()
                                .filter(planner -> !(planner instanceof HierarchicalAlgorithm)),
                        otherRadices.stream())
                .map(planner -> Arguments.argumentSet(
                        planner.getClass().getSimpleName() + " " + AlgorithmCatalog.label(planner), planner));
    }

    @ParameterizedTest
    @MethodSource("algorithms")
    void holdsAtEverySizeAndRootUpTo20(Planner planner) {
        IntStream.rangeClosed(1, 20).parallel().forEach(size -> PlanChecker.check(planner, GroupShape.onOneHost(size)));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("algorithms")
    void holdsAtEverySizeUpTo64(Planner planner) {
        IntStream.rangeClosed(21, 64).forEach(size -> checkSomeRoots(planner, size));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("algorithms")
    void holdsAroundAPowerOfTwo(Planner planner) {
        Soak.sample(List.of(255, 256, 257), 1, AlgorithmCatalog.label(planner))
                .forEach(size -> checkSomeRoots(planner, size));
    }

    static List<Arguments> sampledAlgorithms() {
        return Soak.sample(algorithms().toList(), 6, "large groups");
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("sampledAlgorithms")
    void holdsOnLargeGroups(Planner planner) {
        checkSomeRoots(planner, 1024);
        if (!LINEAR.contains(planner.name())) {
            checkSomeRoots(planner, 4097);
        }
    }

    private static void checkSomeRoots(Planner planner, int size) {
        checkSomeRoots(planner, GroupShape.onOneHost(size));
    }

    static void checkSomeRoots(Planner planner, GroupShape shape) {
        int size = shape.size();
        List<Problem> problems = new ArrayList<>();
        for (Operation operation : Operation.values()) {
            Collective collective = Collective.of(operation);
            for (int root : collective.isRooted() ? new int[] {0, size / 3, size - 1} : new int[] {0}) {
                for (Problem.Ordering ordering :
                        collective.reduces() ? List.of(Problem.Ordering.values()) : List.of(Problem.Ordering.ANY)) {
                    problems.add(new Problem(operation, shape, root, ordering));
                }
            }
        }
        problems.removeIf(problem -> !planner.appliesTo(problem));
        assertThat(problems).isNotEmpty();
        problems.parallelStream().forEach(problem -> PlanChecker.check(planner, problem));
    }
}
