package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;

import dev.collectives.internal.cost.CostCounter;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The hierarchical allgather. Each leader gathers its host's blocks, and the leaders exchange them host by host. If the
 * ranks of a host are not consecutive, the leaders work in scratch, and then copy the blocks into rank order.
 */
final class HierarchicalAllGather extends HierarchicalAlgorithm {
    HierarchicalAllGather(Planner leaderPlanner, int radix) {
        super(Operation.ALL_GATHER, leaderPlanner, radix, new LinearGather(), Operation.GATHER);
    }

    @Override
    double sizeUp() {
        return 1;
    }

    @Override
    double sizeDown(Problem problem) {
        return problem.size();
    }

    /**
     * If hosts differ in size, the longest message of a phase depends on the algorithm, so this counts the cost from
     * the plans.
     */
    @Override
    Cost costBetweenHosts(Problem problem) {
        RanksByHost hosts = RanksByHost.of(problem);
        Problem leaders = hosts.leaderProblem();
        if (hosts.largest() * hosts.count() == problem.size()) {
            return scaled(leaderPlanner.cost(leaders), hosts.largest());
        }
        return CostCounter.of(
                IntStream.range(0, hosts.count()).mapToObj(host -> {
                    Plan.Builder plan = Plan.builder(problem.size());
                    new PlanEmbedding(0, hosts::leader, hostBlocks(hosts, host, OUTPUT))
                            .add(leaderPlanner.plan(leaders, host), plan);
                    return plan.build();
                }),
                1);
    }

    @Override
    Stages stages(Problem problem, RanksByHost hosts, int rank) {
        int host = problem.shape().host(rank);
        Blocks.Buffer work = hosts.areInRankOrder() ? OUTPUT : SCRATCH;
        boolean sorts = work == SCRATCH && rank == hosts.leader(host);
        return new Stages(
                problem.size(),
                part -> part.buffer() == INPUT ? part : work.blocks(hosts.start(host) + part.first(), part.count()),
                hostBlocks(hosts, host, work),
                plan -> IntStream.range(0, sorts ? problem.size() : 0)
                        .forEach(position -> plan.copy(work.block(position), OUTPUT.block(hosts.rankAt(position)))),
                _ -> OUTPUT.blocks(0, problem.size()));
    }

    /**
     * Maps block h of the leaders' plan to all blocks of host h. The leader of a host with one rank has gathered
     * nothing, so it sends from its input.
     */
    private static UnaryOperator<Blocks> hostBlocks(RanksByHost hosts, int host, Blocks.Buffer work) {
        return part -> {
            if (part.buffer() == INPUT) {
                return hosts.size(host) == 1 ? part : work.blocks(hosts.start(host), hosts.size(host));
            }
            return work.blocks(
                    hosts.start(part.first()), hosts.start(part.first() + part.count()) - hosts.start(part.first()));
        };
    }
}
