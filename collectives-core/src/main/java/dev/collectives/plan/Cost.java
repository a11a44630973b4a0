package dev.collectives.plan;

/**
 * What a plan takes. Each figure is the sum, over its phases, of the most that any rank does in that phase. Amounts of
 * data are multiples of the call's vector, or of one rank's block. Local copies are not counted.
 *
 * @param rounds phases with transfers
 * @param messages sends or receives, whichever are more
 * @param moved data sent or received, whichever is more
 * @param reduced data combined
 */
public record Cost(int rounds, int messages, double moved, double reduced) {

    public static final Cost NONE = new Cost(0, 0, 0, 0);

    public Cost {
        if (rounds < 0 || messages < 0 || !(moved >= 0 && reduced >= 0 && Double.isFinite(moved + reduced))) {
            throw new IllegalArgumentException("A cost cannot be negative or infinite");
        }
    }

    /** This, and then the other. */
    public Cost plus(Cost other) {
        return new Cost(rounds + other.rounds, messages + other.messages, moved + other.moved, reduced + other.reduced);
    }

    public Cost times(int repeats) {
        return new Cost(rounds * repeats, messages * repeats, moved * repeats, reduced * repeats);
    }
}
