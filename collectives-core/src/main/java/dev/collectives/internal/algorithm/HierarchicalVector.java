package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;

/**
 * The hierarchical allreduce, reduce, broadcast and barrier. A leader keeps its host's sum in scratch. The barrier uses
 * the same stages with empty messages.
 */
final class HierarchicalVector extends HierarchicalAlgorithm {
    private final double size;

    HierarchicalVector(Operation operation, Planner leaderPlanner, int radix) {
        super(
                operation,
                leaderPlanner,
                radix,
                operation == Operation.BROADCAST ? null : new TreeReduce(radix),
                Operation.REDUCE);
        size = operation == Operation.BARRIER ? 0 : 1;
    }

    @Override
    double sizeUp() {
        return size;
    }

    @Override
    double sizeDown(Problem problem) {
        return size;
    }

    @Override
    Stages stages(Problem problem, RanksByHost hosts, int rank) {
        if (problem.operation() == Operation.BARRIER) {
            return new Stages(1, _ -> Blocks.NONE, _ -> Blocks.NONE, _ -> {}, _ -> Blocks.NONE);
        }
        int host = problem.shape().host(rank);
        int blocks = leaderPlanner.plan(hosts.leaderProblem(), host).blocks();
        boolean broadcasts = problem.operation() == Operation.BROADCAST;
        Blocks.Buffer own = broadcasts || hosts.size(host) == 1 ? INPUT : SCRATCH;
        return new Stages(
                blocks,
                whole -> (whole.buffer() == INPUT ? INPUT : SCRATCH).blocks(0, blocks),
                part -> switch (part.buffer()) {
                    case INPUT -> own.blocks(part.first(), part.count());
                    case OUTPUT -> part;
                    case SCRATCH -> SCRATCH.blocks(blocks + part.first(), part.count());
                },
                _ -> {},
                _ -> (broadcasts && rank == problem.root() ? INPUT : OUTPUT).blocks(0, blocks));
    }
}
