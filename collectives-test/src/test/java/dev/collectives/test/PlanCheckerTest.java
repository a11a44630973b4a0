package dev.collectives.test;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;
import static dev.collectives.plan.Problem.Ordering.ANY;
import static dev.collectives.plan.Problem.Ordering.LEFT_FOLD;
import static dev.collectives.plan.Problem.Ordering.RANK_ORDER;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Gives the checker a plan with each kind of fault, and expects it to be rejected. */
class PlanCheckerTest {
    private static final Blocks IN = INPUT.block(0);
    private static final Blocks OUT = OUTPUT.block(0);
    private static final Cost EXCHANGE = new Cost(1, 1, 1, 1);

    private record FixedPlanner(Cost cost, IntFunction<Plan.Builder> plans) implements Planner {
        @Override
        public String name() {
            return "planted";
        }

        @Override
        public boolean appliesTo(Problem problem) {
            return true;
        }

        @Override
        public Cost cost(Problem problem) {
            return cost;
        }

        @Override
        public Plan plan(Problem problem, int rank) {
            return plans.apply(rank).build();
        }
    }

    private static Plan.Builder plan() {
        return Plan.builder(1);
    }

    private static Plan.Builder exchange(int rank) {
        return rank == 0
                ? plan().send(1, IN).receiveReduce(IN, 1, OUT)
                : plan().send(0, IN).receiveReduce(0, IN, OUT);
    }

    private static Problem problem(Operation operation, int size, Problem.Ordering ordering) {
        return new Problem(operation, GroupShape.onOneHost(size), 0, ordering);
    }

    private static void rejects(String fault, Problem problem, IntFunction<Plan.Builder> plans) {
        assertThatThrownBy(() -> PlanChecker.check(new FixedPlanner(EXCHANGE, plans), problem))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(fault);
    }

    private static void rejects(String fault, IntFunction<Plan.Builder> plans) {
        rejects(fault, problem(Operation.ALL_REDUCE, 2, ANY), plans);
    }

    @Test
    void aCorrectPlanPassesOnlyWithItsTrueCost() {
        Problem problem = problem(Operation.ALL_REDUCE, 2, LEFT_FOLD);
        PlanChecker.check(new FixedPlanner(EXCHANGE, PlanCheckerTest::exchange), problem);

        for (Cost wrong :
                List.of(new Cost(2, 1, 1, 1), new Cost(1, 0, 1, 1), new Cost(1, 1, 0.5, 1), new Cost(1, 1, 1, 0))) {
            assertThatThrownBy(() -> PlanChecker.check(new FixedPlanner(wrong, PlanCheckerTest::exchange), problem))
                    .hasMessageContaining("but its plans take " + EXCHANGE);
        }
    }

    @Test
    void unmatchedTransfers() {
        rejects(
                "a send from rank 0 to rank 1 is not matched",
                rank -> rank == 0 ? exchange(0).send(1, IN) : exchange(1));
        rejects(
                "a receive from rank 1 to rank 0 is not matched",
                rank -> rank == 0 ? exchange(0).receive(1, OUT) : exchange(1));
        rejects("no peer 2", rank -> exchange(rank).send(2, IN));
        rejects(
                "it receives 1 blocks, but rank 0 sends 2",
                rank -> rank == 0
                        ? Plan.builder(2).send(1, INPUT.blocks(0, 2))
                        : Plan.builder(2).receive(0, OUT));
        rejects(
                "receives what rank",
                rank -> rank == 0 ? exchange(0) : plan().phase(1).send(0, IN).receiveReduce(0, IN, OUT));
    }

    @Test
    void relyingOnBuffering() {
        rejects("deadlock", rank -> plan().send(1 - rank, IN).phase(1).receiveReduce(IN, 1 - rank, OUT));
    }

    @Test
    void readingTooEarlyOrOutside() {
        rejects(
                "reads output[0] before that is written",
                rank -> plan().send(1 - rank, OUT).receiveReduce(IN, 1 - rank, OUT));
        rejects("reads scratch[0] before", rank -> exchange(rank).copy(SCRATCH.block(0), OUT));
        rejects("reads scratch[2000000000] before", rank -> exchange(rank).copy(SCRATCH.block(2_000_000_000), OUT));
        rejects("has no input[1]", rank -> exchange(rank).copy(INPUT.block(1), OUT));
        rejects("has no output[0]", problem(Operation.REDUCE, 2, ANY), PlanCheckerTest::exchange);
        rejects("may have another length", _ -> Plan.builder(2).copy(IN, SCRATCH.block(1)));
    }

    @Test
    void overwritingWhatIsBeingSent() {
        rejects(
                "overwrites output[0 +2] while that is sent",
                rank -> Plan.builder(2)
                        .copy(INPUT.blocks(0, 2), OUTPUT.blocks(0, 2))
                        .phase(1)
                        .send(1 - rank, OUTPUT.blocks(0, 2))
                        .copy(INPUT.block(1), OUTPUT.block(1))
                        .receive(1 - rank, SCRATCH.blocks(0, 2)));
    }

    @Test
    void contributionsThatAreMissingOrDoubled() {
        rejects("rank 1 does not contribute", _ -> plan().copy(IN, OUT));
        rejects("rank 0 contributes twice", rank -> exchange(rank).reduce(OUT, IN, OUT));
        rejects("rank 1 must not contribute", problem(Operation.SCAN, 2, ANY), PlanCheckerTest::exchange);
        rejects("nothing is written", _ -> plan());
    }

    @Test
    void operandsInTheWrongOrder() {
        IntFunction<Plan.Builder> ownFirst = rank -> plan().send(1 - rank, IN).receiveReduce(IN, 1 - rank, OUT);
        rejects("different expressions", ownFirst);
        rejects("rank 1 contributes out of order", problem(Operation.ALL_REDUCE, 2, RANK_ORDER), ownFirst);
        rejects("not grouped as a loop", problem(Operation.REDUCE, 3, LEFT_FOLD), rank -> switch (rank) {
            case 2 -> plan().send(1, IN);
            case 1 -> plan().receiveReduce(IN, 2, SCRATCH.block(0)).phase(1).send(0, SCRATCH.block(0));
            default -> plan().phase(1).receiveReduce(IN, 1, OUT);
        });
    }

    @Test
    void blocksInTheWrongPlace() {
        rejects(
                "the data is not rank 0's",
                problem(Operation.ALL_GATHER, 2, ANY),
                rank -> Plan.builder(2)
                        .send(1 - rank, IN)
                        .copy(IN, OUTPUT.block(1 - rank))
                        .receive(1 - rank, OUTPUT.block(rank)));
    }

    @Test
    void aBarrierThatLetsARankOutEarly() {
        rejects(
                "rank 0 can leave before rank 1 has entered",
                problem(Operation.BARRIER, 3, ANY),
                rank -> plan().send((rank + 1) % 3, Blocks.NONE).receive((rank + 2) % 3, Blocks.NONE));
    }

    /** Rank 0 sends its vector, and gets the sum as the reply. */
    private static Plan.Builder replied(int rank) {
        return rank == 0 ? plan().sendForReply(1, IN, OUT) : plan().reduceAndReply(0, IN, OUT);
    }

    @Test
    void aReplyCarriesItsResultAndCostsARound() {
        PlanChecker.check(
                new FixedPlanner(new Cost(2, 1, 1, 1), PlanCheckerTest::replied),
                problem(Operation.ALL_REDUCE, 2, LEFT_FOLD));

        rejects("but its plans take " + new Cost(2, 1, 1, 1), PlanCheckerTest::replied);
        rejects(
                "rank 1 contributes twice",
                rank -> rank == 0
                        ? replied(0)
                        : plan().reduce(IN, IN, SCRATCH.block(0)).reduceAndReply(0, SCRATCH.block(0), OUT));
    }

    @Test
    void aReplyThatOneSideLacksOrThatAnotherStepDisturbs() {
        rejects(
                "disagree on whether a message has a reply",
                rank -> rank == 0 ? replied(0) : plan().receiveReduce(0, IN, OUT));
        rejects("disagree on whether a message has a reply", rank -> rank == 0 ? plan().send(1, IN) : replied(1));
        rejects(
                "uses output[0], which holds a reply",
                rank -> rank == 0 ? replied(0).copy(IN, OUT) : replied(1));
        rejects(
                "uses output[0], which holds a reply",
                rank -> rank == 0 ? replied(0) : replied(1).reduce(OUT, IN, OUT));
        rejects(
                "only one on its channel",
                rank -> rank == 0 ? replied(0).send(1, IN) : replied(1).receive(0, SCRATCH.block(0)));
    }

    @Test
    void aMulticastMovesItsDataOnceAndNeedsReceiversThatCannotStall() {
        Problem broadcast = problem(Operation.BROADCAST, 3, ANY);
        Plan.Builder root = plan().multicast(new int[] {1, 2}, IN);
        PlanChecker.check(
                new FixedPlanner(new Cost(1, 2, 1, 0), rank -> rank == 0 ? root : plan().receive(0, OUT)), broadcast);

        rejects(
                "a send from rank 0 to rank 2 is not matched",
                broadcast,
                rank -> rank == 0 ? root : rank == 1 ? plan().receive(0, OUT) : plan());
        rejects(
                "which holds a multicast",
                broadcast,
                rank -> rank == 0 ? root : plan().receive(0, SCRATCH.block(0)).copy(SCRATCH.block(0), OUT));
        rejects(
                "another step than a plain receive",
                rank -> plan().multicast(new int[] {1 - rank}, IN).receiveReduce(IN, 1 - rank, OUT));
    }
}
