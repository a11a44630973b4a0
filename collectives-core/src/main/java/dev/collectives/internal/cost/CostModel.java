package dev.collectives.internal.cost;

import dev.collectives.plan.Cost;

/** The nanoseconds that each part of a {@link Cost} takes on one kind of link. */
public record CostModel(double perRound, double perMessage, double perByteMoved, double perByteReduced) {
    /** Returns the model of this link when that many ranks share its bandwidth. */
    public CostModel sharedBy(int ranks) {
        return scaled(1, ranks);
    }

    public CostModel scaled(double latency, double moving) {
        return new CostModel(perRound * latency, perMessage * latency, perByteMoved * moving, perByteReduced);
    }

    public Estimate estimate(String what, Cost cost) {
        return Estimate.sum(
                what,
                Estimate.of("rounds: " + cost.rounds(), perRound * cost.rounds(), 0),
                Estimate.of("messages: " + cost.messages(), perMessage * cost.messages(), 0),
                Estimate.of("moving", 0, perByteMoved * cost.moved()),
                Estimate.of("reducing", 0, perByteReduced * cost.reduced()));
    }
}
