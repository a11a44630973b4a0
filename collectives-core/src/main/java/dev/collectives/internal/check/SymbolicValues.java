package dev.collectives.internal.check;

import dev.collectives.plan.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes the symbolic content of a block as a long. The high half is the number of the input block that it comes from.
 * The low half numbers an expression over the ranks' inputs. A number below the group's size stands for that rank's
 * input, and a higher one for the operator applied to two expressions, or for one expression rounded. Equal expressions have equal numbers.
 */
final class SymbolicValues {
    static final long UNWRITTEN = -1;

    /** Stands in place of the right operand of an expression that only rounds its left. */
    private static final int ROUNDED = Integer.MAX_VALUE;

    private final int size;
    private final Map<Long, Integer> numbers = new HashMap<>();
    /** Holds the two operands of each expression that is not a plain input. */
    private final List<Long> operands = new ArrayList<>();

    private final List<Integer> roundings = new ArrayList<>();

    // These cache the last lookup, because the blocks of one step mostly hold the same expression.
    private long lastOperands = -1;
    private int lastNumber;

    SymbolicValues(int size) {
        this.size = size;
    }

    static long of(int block, int expression) {
        return (long) block << 32 | expression;
    }

    static int block(long value) {
        return (int) (value >> 32);
    }

    static int expression(long value) {
        return (int) value;
    }

    long combine(long left, long right) {
        if (block(left) != block(right)) {
            throw new InvalidPlanException("it combines block " + block(left) + " with block " + block(right));
        }
        return apply(left, expression(right));
    }

    long round(long value) {
        return apply(value, ROUNDED);
    }

    /** Returns how often the most rounded input of an expression was rounded. */
    int roundings(int expression) {
        return expression < size ? 0 : roundings.get(expression - size);
    }

    private long apply(long left, int right) {
        long pair = (long) expression(left) << 32 | right;
        if (pair != lastOperands) {
            lastOperands = pair;
            // The key is scrambled because Long.hashCode XORs its two halves, which would make many pairs collide.
            lastNumber = numbers.computeIfAbsent(pair * 0x9E3779B97F4A7C15L, _ -> {
                operands.add(pair);
                int before = roundings(expression(left));
                roundings.add(right == ROUNDED ? before + 1 : Math.max(before, roundings(right)));
                return size + operands.size() - 1;
            });
        }
        return of(block(left), lastNumber);
    }

    /**
     * Checks that ranks 0 to {@code ranks - 1} each occur once in an expression, in an order and grouping that the
     * ordering allows.
     */
    void requireReduction(int expression, int ranks, Problem.Ordering ordering) {
        BitSet seen = new BitSet();
        int[] toVisit = {expression};
        for (int position = 0, pending = 1; pending > 0; ) {
            int next = toVisit[--pending];
            if (next >= size) {
                long pair = operands.get(next - size);
                if ((int) pair == ROUNDED) {
                    toVisit[pending++] = (int) (pair >> 32);
                    continue;
                }
                if (ordering == Problem.Ordering.LEFT_FOLD && (int) pair >= size) {
                    throw new InvalidPlanException("it is not grouped as a loop over the ranks would group it");
                }
                toVisit = pending + 2 > toVisit.length ? Arrays.copyOf(toVisit, 2 * pending + 2) : toVisit;
                toVisit[pending++] = (int) pair;
                toVisit[pending++] = (int) (pair >> 32);
                continue;
            }
            if (seen.get(next) || next >= ranks) {
                throw new InvalidPlanException(
                        "rank " + next + (next >= ranks ? " must not contribute" : " contributes twice"));
            }
            if (ordering != Problem.Ordering.ANY && next != position) {
                throw new InvalidPlanException("rank " + next + " contributes out of order");
            }
            seen.set(next);
            position++;
        }
        if (seen.cardinality() < ranks) {
            throw new InvalidPlanException("rank " + seen.nextClearBit(0) + " does not contribute");
        }
    }
}
