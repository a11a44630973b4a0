package dev.collectives.autoconfigure;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A user's planner that claims any cost, and notes whose plans it was asked for. */
final class StarBroadcast implements Planner {
    final Set<Integer> plannedRanks = ConcurrentHashMap.newKeySet();

    private final String name;
    private final Cost cost;

    StarBroadcast(String name, Cost cost) {
        this.name = name;
        this.cost = cost;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean appliesTo(Problem problem) {
        return problem.operation() == Operation.BROADCAST;
    }

    @Override
    public Cost cost(Problem problem) {
        return cost;
    }

    @Override
    public Plan plan(Problem problem, int rank) {
        plannedRanks.add(rank);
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
