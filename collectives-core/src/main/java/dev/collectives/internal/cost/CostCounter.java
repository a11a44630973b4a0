package dev.collectives.internal.cost;

import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Computes the {@link Cost} of a collective from its ranks' plans. */
public final class CostCounter {
    private CostCounter() {}

    /**
     * Sums the cost of the busiest rank in each phase. {@code blockSize} is one block's fraction of the call's size.
     */
    public static Cost of(Stream<Plan> plans, double blockSize) {
        Map<Integer, Cost> busiest = new HashMap<>();
        plans.forEach(plan -> plan.phases()
                .forEach(phase -> busiest.merge(phase.number(), count(phase, blockSize), CostCounter::max)));
        return busiest.values().stream().reduce(Cost.NONE, Cost::plus);
    }

    private static Cost count(Plan.Phase phase, double blockSize) {
        int sends = 0;
        int receives = 0;
        long sent = 0;
        long received = 0;
        long reduced = 0;
        boolean replies = false;
        for (Step step : phase.steps()) {
            switch (step) {
                case Step.Send send -> {
                    sends++;
                    sent += send.source().count();
                }
                case Step.Multicast send -> {
                    sends += send.peers().size();
                    sent += send.source().count();
                }
                case Step.SendForReply send -> {
                    sends++;
                    sent += send.source().count();
                    replies = true;
                }
                case Step.ReduceAndReply receive -> {
                    receives++;
                    received += receive.result().count();
                    reduced += receive.result().count();
                }
                case Step.Receive receive -> {
                    receives++;
                    received += receive.target().count();
                }
                case Step.ReceiveReduce receive -> {
                    receives++;
                    received += receive.result().count();
                    reduced += receive.result().count();
                }
                case Step.Reduce reduce -> reduced += reduce.result().count();
                case Step.Copy _ -> {}
            }
        }
        int most = Math.max(sends, receives);
        return new Cost(
                replies ? 2 : Math.min(1, most), most, Math.max(sent, received) * blockSize, reduced * blockSize);
    }

    private static Cost max(Cost a, Cost b) {
        return new Cost(
                Math.max(a.rounds(), b.rounds()),
                Math.max(a.messages(), b.messages()),
                Math.max(a.moved(), b.moved()),
                Math.max(a.reduced(), b.reduced()));
    }
}
