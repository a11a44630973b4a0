package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.kernel.Arithmetic;
import dev.collectives.internal.kernel.FloatFormat;
import dev.collectives.internal.kernel.KernelTable;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reduces with the library's kernels. */
final class BuiltInReduction extends Reduction {
    private static final Map<DataType, Map<String, BuiltInReduction>> CACHE = new ConcurrentHashMap<>();
    private static final int PATTERN_BYTES = 4096;

    private final KernelTable kernels;
    private final BoundMemory identity;
    private final @Nullable Average average;

    private BuiltInReduction(DataType type, Arithmetic arithmetic, boolean averages) {
        super(type);
        kernels = new KernelTable(arithmetic);
        identity = pattern(arithmetic::fillWithIdentity);
        average = averages ? new Average(type) : null;
    }

    static BuiltInReduction cached(DataType type, ReduceOp op) {
        Map<String, BuiltInReduction> byName = CACHE.get(type);
        BuiltInReduction known = byName == null ? null : byName.get(op.name());
        if (known != null) {
            return known;
        }
        Arithmetic arithmetic = Arithmetic.of(type, op)
                .orElseThrow(() -> new IllegalArgumentException(op.name() + " is not defined on " + type));
        return CACHE.computeIfAbsent(type, _ -> new ConcurrentHashMap<>())
                .computeIfAbsent(
                        op.name(), name -> new BuiltInReduction(type, arithmetic, name.equals(ReduceOp.AVG.name())));
    }

    @Override
    void applyFlat(
            BoundMemory left,
            long leftOffset,
            BoundMemory right,
            long rightOffset,
            BoundMemory result,
            long resultOffset,
            int bytes) {
        kernels.apply(
                KernelTable.combination(left.baseKind, right.baseKind, result.baseKind),
                left.base,
                left.origin + leftOffset,
                right.base,
                right.origin + rightOffset,
                result.base,
                result.origin + resultOffset,
                bytes);
    }

    @Override
    public void complete(BoundMemory result, long offset, long bytes, int ranks) {
        if (ranks == 0) {
            for (long done = 0; done < bytes; done += PATTERN_BYTES) {
                BoundMemory.copy(identity, 0, result, offset + done, Math.min(PATTERN_BYTES, bytes - done));
            }
        } else if (average != null && ranks > 1) {
            average.divide(result, offset, bytes, ranks);
        }
    }

    private static BoundMemory pattern(Consumer<MemorySegment> fill) {
        long[] bits = new long[PATTERN_BYTES / Long.BYTES];
        fill.accept(MemorySegment.ofArray(bits));
        BoundMemory memory = new BoundMemory();
        memory.bind(BaseKind.LONGS, bits, 0, PATTERN_BYTES);
        return memory;
    }

    /** Turns sums into averages with an ordinary kernel, whose right operand is an array of divisors. */
    private static final class Average {
        private final FloatFormat format;
        private final Arithmetic.Scalar arithmetic;
        private final Reduction division;
        private final @Nullable Divisors[] recent = new Divisors[64];

        Average(DataType type) {
            format = FloatFormat.of(type);
            arithmetic = format.division();
            division = new BuiltInReduction(type, arithmetic, false);
        }

        void divide(BoundMemory result, long offset, long bytes, int ranks) {
            Divisors divisors = recent[ranks % recent.length];
            if (divisors == null || divisors.ranks != ranks) {
                divisors = divisors(ranks);
                recent[ranks % recent.length] = divisors;
            }
            for (long at = offset; at < offset + bytes; at += PATTERN_BYTES) {
                division.apply(
                        result, at, divisors.memory, 0, result, at, (int) Math.min(PATTERN_BYTES, offset + bytes - at));
            }
        }

        private Divisors divisors(int ranks) {
            return new Divisors(ranks, pattern(target -> arithmetic.fill(target, format.divisor(ranks))));
        }

        /** Threads share these without a lock, which the record's final fields make safe. */
        private record Divisors(int ranks, BoundMemory memory) {}
    }
}
