package dev.collectives.internal.kernel;

import static jdk.incubator.vector.VectorOperators.REVERSE_BYTES;

import dev.collectives.internal.view.BaseKind;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorSpecies;

/** The template of a {@link Copier} that reverses the bytes of each value, in whole vectors. */
final class VectorSwapper extends Copier {
    private static final BaseKind SOURCE = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind TARGET = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final int WIDTH = KernelSpecializer.constant(MethodHandles.lookup(), 2, Integer.class);
    private static final VectorSpecies<Byte> SPECIES = Vectors.species(byte.class);
    private static final int VECTOR_BYTES = SPECIES.vectorByteSize();
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    @Override
    void copyResolved(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        int length = Math.toIntExact(bytes);
        for (int i = 0; i < length; i += VECTOR_BYTES) {
            ByteVector plain = SOURCE == BaseKind.BYTES
                    ? ByteVector.fromArray(SPECIES, (byte[]) source, (int) sourceOffset + i)
                    : ByteVector.fromMemorySegment(SPECIES, SOURCE.segment(source), sourceOffset + i, ORDER);
            ByteVector swapped = switch (WIDTH) {
                case Short.BYTES ->
                    plain.reinterpretAsShorts().lanewise(REVERSE_BYTES).reinterpretAsBytes();
                case Integer.BYTES ->
                    plain.reinterpretAsInts().lanewise(REVERSE_BYTES).reinterpretAsBytes();
                default -> plain.reinterpretAsLongs().lanewise(REVERSE_BYTES).reinterpretAsBytes();
            };
            if (TARGET == BaseKind.BYTES) {
                swapped.intoArray((byte[]) target, (int) targetOffset + i);
            } else {
                swapped.intoMemorySegment(TARGET.segment(target), targetOffset + i, ORDER);
            }
        }
    }
}
