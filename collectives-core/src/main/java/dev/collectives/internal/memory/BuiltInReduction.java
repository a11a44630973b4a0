package dev.collectives.internal.memory;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.kernel.Arithmetic;
import dev.collectives.internal.kernel.KernelTable;
import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reduces with the library's kernels. */
final class BuiltInReduction extends Reduction {
    private static final Map<DataType, Map<String, BuiltInReduction>> CACHE = new ConcurrentHashMap<>();
    static final int PATTERN_BYTES = 4096;

    private final KernelTable kernels;
    private final BoundMemory identity;
    private final @Nullable Average average;

    BuiltInReduction(DataType type, Arithmetic arithmetic, boolean averages) {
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
    boolean suits(BoundMemory flat) {
        return kernels.suits(flat.baseKind);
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
        kernels.of(left.baseKind, right.baseKind, result.baseKind)
                .apply(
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
        if (result.device != null && (ranks == 0 || (average != null && ranks > 1))) {
            result.device.update(result, offset, bytes, (host, length) -> complete(host, 0, length, ranks));
        } else if (ranks == 0) {
            for (long done = 0; done < bytes; done += PATTERN_BYTES) {
                BoundMemory.copy(identity, 0, result, offset + done, Math.min(PATTERN_BYTES, bytes - done));
            }
        } else if (average != null && ranks > 1) {
            average.divide(result, result, offset, bytes, ranks);
        }
    }

    @Override
    public @Nullable Average average() {
        return average;
    }

    /** Returns {@link #PATTERN_BYTES} bytes of one value, by address, which suits every kernel. */
    static BoundMemory pattern(Consumer<MemorySegment> fill) {
        BoundMemory memory = new BoundMemory();
        fill.accept(AddressSpace.slice(memory.bindNew(PATTERN_BYTES), PATTERN_BYTES));
        return memory;
    }
}
