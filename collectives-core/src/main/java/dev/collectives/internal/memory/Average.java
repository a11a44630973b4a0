package dev.collectives.internal.memory;

import static dev.collectives.internal.memory.BuiltInReduction.PATTERN_BYTES;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.kernel.Arithmetic;
import dev.collectives.internal.kernel.FloatFormat;
import dev.collectives.internal.kernel.WideSums;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Turns sums of one type into means with an ordinary kernel, whose right operand repeats one value. */
public final class Average {
    private final DataType type;
    private final FloatFormat format;
    private final WideSums wide;
    private final Arithmetic.Scalar arithmetic;
    private final Reduction division;
    private final Reduction divisionByInteger;
    private final Reduction multiplication;
    private final @Nullable Divisor[] recent = new Divisor[64];

    /** Threads share these without a lock, which the record's final fields make safe. */
    private record Divisor(int ranks, Reduction kernel, BoundMemory operand) {}

    Average(DataType type) {
        this.type = type;
        format = FloatFormat.of(type);
        wide = new WideSums(format);
        arithmetic = format.division();
        division = new BuiltInReduction(type, arithmetic, false);
        divisionByInteger = new BuiltInReduction(type, format.divisionByInteger(), false);
        multiplication = new BuiltInReduction(type, format.multiplication(), false);
    }

    /** Returns the arithmetic for the sums that do not fit the type. */
    public WideSums wide() {
        return wide;
    }

    /** Writes the means of {@code ranks} terms to the same offsets as their sums have. The mean of no terms is zero. */
    public void divide(BoundMemory sums, BoundMemory means, long offset, long bytes, int ranks) {
        if (bytes == 0) {
            return;
        }
        if (ranks == 0) {
            Reduction.of(type, ReduceOp.SUM).complete(means, offset, bytes, 0);
        } else if (ranks == 1) {
            BoundMemory.copy(sums, offset, means, offset, bytes);
        } else {
            Divisor divisor = divisor(ranks);
            for (long at = offset; at < offset + bytes; at += PATTERN_BYTES) {
                int part = (int) Math.min(PATTERN_BYTES, offset + bytes - at);
                divisor.kernel.apply(sums, at, divisor.operand, 0, means, at, part);
            }
        }
    }

    private Divisor divisor(int ranks) {
        Divisor divisor = recent[ranks % recent.length];
        if (divisor == null || divisor.ranks != ranks) {
            OptionalLong exact = format.exactly(ranks);
            if (Integer.bitCount(ranks) == 1) {
                divisor = divisor(ranks, multiplication, format.reciprocal(ranks));
            } else {
                divisor = divisor(ranks, exact.isPresent() ? division : divisionByInteger, exact.orElse(ranks));
            }
            recent[ranks % recent.length] = divisor;
        }
        return divisor;
    }

    private Divisor divisor(int ranks, Reduction kernel, long bits) {
        return new Divisor(ranks, kernel, BuiltInReduction.pattern(target -> arithmetic.fill(target, bits)));
    }
}
