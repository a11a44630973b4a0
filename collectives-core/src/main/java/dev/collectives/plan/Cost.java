package dev.collectives.plan;

/**
 * The cost of a plan. Each figure is a sum over the phases, and each phase counts with its busiest rank. Amounts of
 * data are multiples of the call's vector, or of one rank's block. Local copies are not counted.
 * A multicast is a message for each peer, but moves its data once. The replies of a phase add a round, and nothing else.
 *
 * @param rounds the number of phases that transfer anything
 * @param messages the number of sends or of receives, whichever is greater
 * @param moved the data sent or received, whichever is greater
 * @param reduced the data combined by the operator
 */
public record Cost(int rounds, int messages, double moved, double reduced) {

    public static final Cost NONE = new Cost(0, 0, 0, 0);

    public Cost {
        if (rounds < 0 || messages < 0 || !(moved >= 0 && reduced >= 0 && Double.isFinite(moved + reduced))) {
            throw new IllegalArgumentException("A cost cannot be negative or infinite");
        }
    }

    /** Returns the cost of running this part and then the other. */
    public Cost plus(Cost other) {
        return new Cost(rounds + other.rounds, messages + other.messages, moved + other.moved, reduced + other.reduced);
    }

    public Cost times(int repeats) {
        return new Cost(rounds * repeats, messages * repeats, moved * repeats, reduced * repeats);
    }
}
