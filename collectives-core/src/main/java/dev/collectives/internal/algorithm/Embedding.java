package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Makes the plan of a smaller group a part of a larger plan.
 *
 * @param ranks gives the larger group's rank for each of the smaller's
 * @param blocks gives where the smaller plan's blocks lie. {@link Blocks#NONE} leaves only the signals
 */
record Embedding(int firstPhase, IntUnaryOperator ranks, UnaryOperator<Blocks> blocks) {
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
        }
    }
}
