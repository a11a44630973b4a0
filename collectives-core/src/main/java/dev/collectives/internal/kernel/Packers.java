package dev.collectives.internal.kernel;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds one format's plain {@link Packer}, and the one with vectors that takes over after its {@link Promotion}. */
@SuppressWarnings("UnnecessaryLambda") // A constructor reference would link a class that needs the Vector API.
public final class Packers {
    private static final Map<DataType, Packers> BY_TYPE = Map.of(
            DataType.BFLOAT16, new Packers(new BfloatPacker(), () -> new VectorBfloatPacker()),
            DataType.FLOAT16, new Packers(new HalfPacker(), null),
            DataType.INT8, new Packers(new Int8Packer(), () -> new VectorInt8Packer()));

    final Packer plain;
    final @Nullable Promotion<Packer> vectors;

    private Packers(Packer plain, @Nullable Supplier<Packer> withVectors) {
        this.plain = plain;
        vectors = withVectors != null && KernelTable.HAS_VECTOR_API ? new VectorLoops(withVectors) : null;
    }

    public static Packers of(DataType format) {
        return requireNonNull(BY_TYPE.get(format));
    }

    public int unitBytes() {
        return plain.unitBytes();
    }

    /** Returns the fastest packer for this many bytes of floats. */
    public Packer take(long bytes) {
        Packer promoted = vectors == null ? null : vectors.take(bytes);
        return promoted == null ? plain : promoted;
    }

    private static final class VectorLoops extends Promotion<Packer> {
        private final Supplier<Packer> constructor;

        VectorLoops(Supplier<Packer> constructor) {
            this.constructor = constructor;
        }

        @Override
        Packer load() {
            return constructor.get();
        }

        @Override
        IntConsumer trial(Packer packer, Arena arena) {
            float[] values = new float[Packer.MAX_VALUES];
            MemorySegment packed = arena.allocate(WorkArrays.BYTES);
            long address = AddressSpace.addressOf(packed);
            return bytes -> {
                int units = Math.ceilDiv(bytes, Packer.UNIT_VALUES * Float.BYTES);
                try {
                    packer.pack(values, units, address);
                    packer.unpack(address, units, values);
                } finally {
                    Reference.reachabilityFence(packed);
                }
            };
        }
    }
}
