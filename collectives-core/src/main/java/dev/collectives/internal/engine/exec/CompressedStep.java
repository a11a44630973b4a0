package dev.collectives.internal.engine.exec;

import static dev.collectives.internal.memory.Compressor.UNIT_BYTES;
import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.Encoding;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.memory.Compressor;
import org.jspecify.annotations.Nullable;

/**
 * The work of a {@link BoundStep} in a compressed call. The step's transfer counts packed bytes, also where it is a
 * local copy, whereas the step's locations and {@code bytes} count those of floats.
 */
final class CompressedStep implements Encoding {
    private final BoundStep step;
    private @Nullable Compressor compressor;

    /** What a send reads, or what any other step writes. */
    private BoundMemory memory = BoundMemory.BY_ADDRESS;

    private BoundMemory operand = BoundMemory.BY_ADDRESS;
    private final Compressor.Weights weights = new Compressor.Weights();

    CompressedStep(BoundStep step) {
        this.step = step;
    }

    void bind(Compressor compressor, BoundMemory memory) {
        this.compressor = compressor;
        this.memory = memory;
        step.bind(this, compressor.packedBytes(step.bytes), compressor.packedUnitBytes());
    }

    void addOnArrival(BoundMemory operand, int meanOf, boolean isFirst, boolean isLast) {
        this.operand = operand;
        weights.set(meanOf, isFirst, isLast);
    }

    @Override
    public long memoryBytes(long packedBytes) {
        return Math.min(step.bytes, packedBytes / compressor().packedUnitBytes() * UNIT_BYTES);
    }

    @Override
    public long bytesWithin(long floatBytes) {
        return compressor().packedBytes(floatBytes == step.bytes ? floatBytes : floatBytes & -UNIT_BYTES);
    }

    @Override
    public void encode(long offset, long address, long bytes) {
        long start = memoryBytes(offset);
        compressor().pack(memory, step.source.offset + start, memoryBytes(offset + bytes) - start, address);
    }

    /** A local copy has no address. It rounds its source, so that this rank gets the bits that it sends to the others. */
    @Override
    public void decode(long offset, long address, long bytes) {
        long start = memoryBytes(offset);
        long length = memoryBytes(offset + bytes) - start;
        long to = step.target.offset + start;
        if (step.kind == BoundStep.Kind.LOCAL) {
            compressor().round(step.localSource, step.source.offset + start, memory, to, length);
        } else if (step.operand.buffer == null) {
            compressor().unpack(address, memory, to, length);
        } else {
            compressor().add(address, operand, step.operand.offset + start, memory, to, length, weights);
        }
    }

    private Compressor compressor() {
        return requireNonNull(compressor);
    }
}
