package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A two-level algorithm, in which only one rank of each host uses the network.
 *
 * <p>That rank is the host's <i>leader</i>. In the <i>up</i> stage, the ranks of each host reduce or gather onto their
 * leader. In the <i>between</i> stage, the leaders run a flat algorithm. In the <i>down</i> stage, each leader
 * broadcasts the result on its host. A broadcast has no up stage, and a reduce has no down stage. A host may hold any
 * set of ranks, so the operator must be commutative.
 */
abstract class HierarchicalAlgorithm extends AbstractPlanner implements RadixPlanner {
    final Planner leaderPlanner;

    private final Operation operation;
    private final int radix;
    private final @Nullable Planner upPlanner;
    private final Operation upOperation;

    /**
     * Creates the algorithm. Each host runs the up planner as {@code upOperation}. That planner is null if there is no
     * up stage.
     */
    HierarchicalAlgorithm(
            Operation operation, Planner leaderPlanner, int radix, @Nullable Planner upPlanner, Operation upOperation) {
        super("hierarchical", Problem.Ordering.ANY, operation);
        this.operation = operation;
        this.leaderPlanner = leaderPlanner;
        this.radix = radix;
        this.upPlanner = upPlanner;
        this.upOperation = upOperation;
    }

    /**
     * Maps the blocks of each stage's own plan to the blocks of one rank's whole plan. {@code reorder} adds the local
     * steps that come before the down stage.
     */
    record Stages(
            int blocks,
            UnaryOperator<Blocks> up,
            UnaryOperator<Blocks> between,
            Consumer<Plan.Builder> reorder,
            UnaryOperator<Blocks> down) {}

    abstract Stages stages(Problem problem, RanksByHost hosts, int rank);

    /** Returns how much each rank sends in the up stage, as a multiple of the call's size. */
    abstract double sizeUp();

    /** Returns how much each rank receives in the down stage, as a multiple of the call's size. */
    abstract double sizeDown(Problem problem);

    /** Returns the radix of the trees within hosts. */
    @Override
    public final int radix() {
        return radix;
    }

    /** Returns the cost of the up and down stages on the largest host, which is the slowest in every phase. */
    final Cost costWithinHosts(Problem problem) {
        int largest = RanksByHost.of(problem).largest();
        Cost down = operation == Operation.REDUCE
                ? Cost.NONE
                : new TreeBroadcast(radix).cost(local(Operation.BROADCAST, largest));
        return scaled(costUp(largest), sizeUp()).plus(scaled(down, sizeDown(problem)));
    }

    Cost costBetweenHosts(Problem problem) {
        return leaderPlanner.cost(RanksByHost.of(problem).leaderProblem());
    }

    @Override
    final Cost multiRankCost(Problem problem) {
        return costWithinHosts(problem).plus(costBetweenHosts(problem));
    }

    @Override
    final Plan.Builder multiRankPlan(Problem problem, int rank) {
        RanksByHost hosts = RanksByHost.of(problem);
        int host = problem.shape().host(rank);
        int size = hosts.size(host);
        int index = hosts.localRank(rank);
        IntUnaryOperator hostRanks = local -> hosts.rankAt(hosts.start(host) + local);
        Stages stages = stages(problem, hosts, rank);
        Plan.Builder plan = Plan.builder(stages.blocks);

        int phase = costUp(hosts.largest()).rounds();
        if (upPlanner != null && size > 1) {
            new PlanEmbedding(phase - costUp(size).rounds(), hostRanks, stages.up)
                    .add(upPlanner.plan(local(upOperation, size), index), plan);
        }
        if (index == 0) {
            new PlanEmbedding(phase, hosts::leader, stages.between)
                    .add(leaderPlanner.plan(hosts.leaderProblem(), host), plan);
        }
        // The leaders' plan may reserve a phase at each end for NonPowerOfTwoAdapter. Its cost omits them if they are
        // empty.
        phase += leaderPlanner.cost(hosts.leaderProblem()).rounds() + 2;
        stages.reorder.accept(plan.phase(phase));
        if (operation != Operation.REDUCE) {
            new PlanEmbedding(phase + 1, hostRanks, stages.down)
                    .add(new TreeBroadcast(radix).plan(local(Operation.BROADCAST, size), index), plan);
        }
        return plan;
    }

    static Cost scaled(Cost cost, double size) {
        return new Cost(cost.rounds(), cost.messages(), cost.moved() * size, cost.reduced() * size);
    }

    private Cost costUp(int size) {
        return upPlanner == null ? Cost.NONE : upPlanner.cost(local(upOperation, size));
    }

    private static Problem local(Operation operation, int size) {
        return new Problem(operation, GroupShape.onOneHost(size), 0, Problem.Ordering.ANY);
    }
}
