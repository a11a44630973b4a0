package dev.collectives.internal.cost;

import dev.collectives.plan.Cost;

/** Nanoseconds for each part of a {@link Cost}. Every rank must use the same model, or they would choose differently. */
public record CostModel(double perRound, double perMessage, double perByteMoved, double perByteReduced) {

    public static final CostModel SHARED_MEMORY = new CostModel(300, 60, 0.06, 0.005);
    public static final CostModel NETWORK = new CostModel(8_000, 4_000, 0.35, 0.02);

    public Line time(Cost cost) {
        return new Line(
                perRound * cost.rounds() + perMessage * cost.messages(),
                perByteMoved * cost.moved() + perByteReduced * cost.reduced());
    }
}
