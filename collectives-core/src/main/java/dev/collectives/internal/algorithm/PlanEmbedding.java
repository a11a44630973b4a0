package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Inserts the plan of a subgroup into the plan of the whole group.
 *
 * @param firstPhase is added to each phase number of the subgroup's plan
 * @param ranks maps a rank of the subgroup to its rank in the whole group
 * @param blocks maps the subgroup plan's blocks to those of the whole plan. If it returns {@link Blocks#NONE}, the
 *     messages only signal
 */
record PlanEmbedding(int firstPhase, IntUnaryOperator ranks, UnaryOperator<Blocks> blocks) {
    void add(Plan part, Plan.Builder plan) {
        for (Plan.Phase phase : part.phases()) {
            plan.phase(firstPhase + phase.number());
            phase.steps().forEach(step -> add(step, plan));
        }
    }

    private void add(Step step, Plan.Builder plan) {
        switch (step) {
            case Step.Send(int peer, Blocks source) -> plan.send(ranks.applyAsInt(peer), blocks.apply(source));
            case Step.Receive(int peer, Blocks target) -> plan.receive(ranks.applyAsInt(peer), blocks.apply(target));
            case Step.ReceiveReduce(int peer, boolean peerIsLeft, Blocks local, Blocks result) -> {
                if (blocks.apply(result).count() == 0) {
                    plan.receive(ranks.applyAsInt(peer), Blocks.NONE);
                } else if (peerIsLeft) {
                    plan.receiveReduce(ranks.applyAsInt(peer), blocks.apply(local), blocks.apply(result));
                } else {
                    plan.receiveReduce(blocks.apply(local), ranks.applyAsInt(peer), blocks.apply(result));
                }
            }
            case Step.Copy(Blocks source, Blocks target) -> {
                if (!blocks.apply(source).equals(blocks.apply(target))) {
                    plan.copy(blocks.apply(source), blocks.apply(target));
                }
            }
            case Step.Reduce(Blocks left, Blocks right, Blocks result) ->
                plan.reduce(blocks.apply(left), blocks.apply(right), blocks.apply(result));
            case Step.Multicast _, Step.SendForReply _, Step.ReduceAndReply _ ->
                throw new IllegalArgumentException("An embedded plan cannot have " + step);
        }
    }
}
