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
abstract class Hierarchical extends Algorithm implements Radix {
    final Planner between;

    private final Operation operation;
    private final int radix;
    private final @Nullable Planner up;
    private final Operation upward;

    /**
     * Creates the algorithm. Each host runs the up planner as {@code upOperation}. That planner is null if there is no
     * up stage.
     */
    Hierarchical(Operation operation, Planner between, int radix, @Nullable Planner up, Operation upward) {
        super("hierarchical", Problem.Ordering.ANY, operation);
        this.operation = operation;
        this.between = between;
        this.radix = radix;
        this.up = up;
        this.upward = upward;
    }

    /**
     * Maps the blocks of each stage's own plan to the blocks of one rank's whole plan. {@code reorder} adds the local
     * steps that come before the down stage.
     */
    record Stages(
            int blocks,
            UnaryOperator<Blocks> up,
            UnaryOperator<Blocks> between,
            Consumer<Plan.Builder> arrange,
            UnaryOperator<Blocks> down) {}

    abstract Stages stages(Problem problem, Hosts hosts, int rank);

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
        int largest = Hosts.of(problem).largest();
        Cost down = operation == Operation.REDUCE
                ? Cost.NONE
                : new TreeBroadcast(radix).cost(local(Operation.BROADCAST, largest));
        return scaled(costUp(largest), sizeUp()).plus(scaled(down, sizeDown(problem)));
    }

    Cost costBetweenHosts(Problem problem) {
        return between.cost(Hosts.of(problem).between());
    }

    @Override
    final Cost costOnMany(Problem problem) {
        return costWithinHosts(problem).plus(costBetweenHosts(problem));
    }

    @Override
    final Plan.Builder planOnMany(Problem problem, int rank) {
        Hosts hosts = Hosts.of(problem);
        int host = problem.shape().host(rank);
        int size = hosts.size(host);
        int index = hosts.indexOf(rank);
        IntUnaryOperator neighbours = local -> hosts.rankAt(hosts.start(host) + local);
        Stages stages = stages(problem, hosts, rank);
        Plan.Builder plan = Plan.builder(stages.blocks);

        int phase = costUp(hosts.largest()).rounds();
        if (up != null && size > 1) {
            new Embedding(phase - costUp(size).rounds(), neighbours, stages.up)
                    .add(up.plan(local(upward, size), index), plan);
        }
        if (index == 0) {
            new Embedding(phase, hosts::leader, stages.between).add(between.plan(hosts.between(), host), plan);
        }
        // The leaders' plan may reserve a phase at each end for NonPowerOfTwoAdapter. Its cost omits them if they are
        // empty.
        phase += between.cost(hosts.between()).rounds() + 2;
        stages.arrange.accept(plan.phase(phase));
        if (operation != Operation.REDUCE) {
            new Embedding(phase + 1, neighbours, stages.down)
                    .add(new TreeBroadcast(radix).plan(local(Operation.BROADCAST, size), index), plan);
        }
        return plan;
    }

    static Cost scaled(Cost cost, double size) {
        return new Cost(cost.rounds(), cost.messages(), cost.moved() * size, cost.reduced() * size);
    }

    private Cost costUp(int size) {
        return up == null ? Cost.NONE : up.cost(local(upward, size));
    }

    private static Problem local(Operation operation, int size) {
        return new Problem(operation, GroupShape.onOneHost(size), 0, Problem.Ordering.ANY);
    }
}
