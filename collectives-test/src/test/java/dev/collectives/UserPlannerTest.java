package dev.collectives;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.group.DefaultCollectiveTemplate;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.plan.Cost;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.test.PlanChecker;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UserPlannerTest {
    /**
     * The root sends to every rank in one round. That is the cheapest plan for short data, and expensive for long data.
     */
    private record FlatBroadcast(String name) implements Planner {
        @Override
        public boolean appliesTo(Problem problem) {
            return problem.operation() == Operation.BROADCAST && problem.size() > 1;
        }

        @Override
        public Cost cost(Problem problem) {
            return new Cost(1, problem.size() - 1, problem.size() - 1, 0);
        }

        @Override
        public Plan plan(Problem problem, int rank) {
            Plan.Builder plan = Plan.builder(1);
            if (rank != problem.root()) {
                return plan.receive(problem.root(), OUTPUT.block(0)).build();
            }
            IntStream.range(0, problem.size())
                    .filter(peer -> peer != rank)
                    .forEach(peer -> plan.send(peer, INPUT.block(0)));
            return plan.build();
        }
    }

    private static final Planner FLAT = new FlatBroadcast("flat");
    private static final int RANKS = 10;

    @AutoClose
    private static final LocalCluster UNFORCED = clusterForcing(Map.of());

    /** The built-in multicast is cheaper than the flat plan at every length, so it is left out. */
    private static LocalCluster clusterForcing(Map<String, String> forced) {
        AlgorithmCatalog all = new AlgorithmCatalog(List.of(FLAT), forced);
        Map<String, Integer> kept = new HashMap<>(all.revisions());
        kept.remove("shared");
        return new LocalCluster(
                RANKS, _ -> LinkMode.SHARED_MEMORY.settings(all.sharedWith(List.of(kept)), Tuning.DEFAULT));
    }

    /** Returns the algorithm that each broadcast has used. */
    private static List<String> algorithmsUsed(LocalCluster cluster, CallForm form, int... lengths) {
        return cluster.run(world -> Arrays.stream(lengths)
                        .mapToObj(length -> {
                            byte[] data = new byte[length];
                            Arrays.fill(data, (byte) (world.template().rank() + 1));
                            form.of(world.template()).broadcast(data, 0);
                            assertThat(data).startsWith(1).endsWith(1);
                            GroupState group = ((DefaultCollectiveTemplate) world.template())
                                    .group()
                                    .state();
                            return world.engine()
                                    .locked(() -> group.snapshot(1, 0))
                                    .calls()
                                    .getLast()
                                    .algorithm();
                        })
                        .toList())
                .getFirst();
    }

    @Test
    void theCheckerProvesIt() {
        assertThatCode(() -> PlanChecker.check(FLAT, GroupShape.onOneHost(RANKS)))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @EnumSource
    void itIsChosenOnlyWhereItIsCheapest(CallForm form) {
        assertThat(algorithmsUsed(UNFORCED, form, 8, 1 << 20)).containsExactly("flat", "chain");
    }

    @Test
    void itCanBeForcedByName() {
        try (LocalCluster forced = clusterForcing(Map.of("broadcast", "flat"))) {
            assertThat(algorithmsUsed(forced, CallForm.BLOCKING, 1 << 20)).containsExactly("flat");
        }
    }

    @Test
    void aNameThatIsTakenIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new AlgorithmCatalog(List.of(new FlatBroadcast("ring")), Map.of()))
                .withMessageContaining("'ring'");
    }

    @Test
    void ranksWithDifferentPlannersAreRefusedWhenTheyJoin() {
        Planner other = new FlatBroadcast("other");
        List<List<Planner>> planners = List.of(List.of(FLAT, other), List.of(FLAT), List.of(other, FLAT));
        List<CollectiveMismatchException> refusals = LocalCluster.call(
                3,
                rank -> LinkMode.SHARED_MEMORY.settings(
                        new AlgorithmCatalog(planners.get(rank), Map.of()), Tuning.DEFAULT),
                world -> catchThrowableOfType(CollectiveMismatchException.class, world.template()::size));
        assertThat(refusals).allSatisfy(refusal -> {
            assertThat(refusal)
                    .hasMessageContainingAll("Planner", "[flat, other] on ranks [0, 2]", "[flat] on ranks [1]");
            assertThat(refusal.ranks()).containsExactly(1);
        });
    }

    @Test
    void aPlannerKeepsANameThatALaterReleaseHasGivenToItsOwn() {
        Planner own = new FlatBroadcast("shared");
        AlgorithmCatalog catalog = new AlgorithmCatalog(List.of(own), Map.of("broadcast", "shared"));

        assertThat(catalog.planners())
                .filteredOn(planner -> planner.name().equals("shared"))
                .containsExactly(own);
        assertThat(catalog.candidates(
                        new Problem(Operation.BROADCAST, GroupShape.onOneHost(3), 0, Problem.Ordering.ANY), true))
                .containsExactly(own);
    }
}
