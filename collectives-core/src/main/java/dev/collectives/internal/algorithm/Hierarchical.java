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
 * Up to a leader on each host, a flat algorithm among the leaders, and down again. Only the leaders use the network. Hosts may
 * hold any ranks, so operands are combined in no fixed order.
 */
abstract class Hierarchical extends Algorithm implements Radix {
    final Planner between;

    private final Operation operation;
    private final int radix;
    private final @Nullable Planner up;
    private final Operation upward;

    /** @param up runs as {@code upward} on each host, and is null where there is nothing to collect */
    Hierarchical(Operation operation, Planner between, int radix, @Nullable Planner up, Operation upward) {
        super("hierarchical", Problem.Ordering.ANY, operation);
        this.operation = operation;
        this.between = between;
        this.radix = radix;
        this.up = up;
        this.upward = upward;
    }

    /** One rank's plan, as where the blocks of each stage lie in it. */
    record Stages(
            int blocks,
            UnaryOperator<Blocks> up,
            UnaryOperator<Blocks> between,
            Consumer<Plan.Builder> arrange,
            UnaryOperator<Blocks> down) {}

    abstract Stages stages(Problem problem, Hosts hosts, int rank);

    /** The size of what goes up from each rank, and of what comes down, as multiples of the call's size. */
    abstract double sizeUp();

    abstract double sizeDown(Problem problem);

    /** Of the trees within hosts. */
    @Override
    public final int radix() {
        return radix;
    }

    /** The largest host is the slowest in every phase. */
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
        // Folding the hosts down to a power of two takes a phase at each end, which may be empty.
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
