package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.List;

/** The base of the built-in planners. It holds the name and the supported problems, and plans for a group of one. */
abstract class AbstractPlanner implements Planner {
    private final String name;
    private final Problem.Ordering strictestOrdering;
    private final List<Operation> operations;

    AbstractPlanner(String name, Problem.Ordering strictestOrdering, Operation... operations) {
        this.name = name;
        this.strictestOrdering = strictestOrdering;
        this.operations = List.of(operations);
    }

    /** Creates an algorithm that only moves data, and so accepts every ordering. */
    AbstractPlanner(String name, Operation... operations) {
        this(name, Problem.Ordering.LEFT_FOLD, operations);
    }

    /** Returns the cost on two or more ranks. */
    abstract Cost multiRankCost(Problem problem);

    /** Returns the plan on two or more ranks. */
    abstract Plan.Builder multiRankPlan(Problem problem, int rank);

    /** Returns the cost of one round in which the busiest rank handles {@code messages} messages of one size. */
    static Cost round(int messages, double size, boolean reducing) {
        return new Cost(1, messages, messages * size, reducing ? messages * size : 0);
    }

    static int ceilLog2(int size) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final boolean appliesTo(Problem problem) {
        return operations.contains(problem.operation()) && problem.ordering().compareTo(strictestOrdering) <= 0;
    }

    @Override
    public final Cost cost(Problem problem) {
        return problem.size() == 1 ? Cost.NONE : multiRankCost(problem);
    }

    @Override
    public final Plan plan(Problem problem, int rank) {
        if (problem.size() > 1) {
            return multiRankPlan(problem, rank).build();
        }
        return switch (problem.operation()) {
            case BARRIER, BROADCAST, EXCLUSIVE_SCAN -> Plan.builder(1).build();
            default -> Plan.builder(1).copy(INPUT.block(0), OUTPUT.block(0)).build();
        };
    }
}
