package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.Packer;
import dev.collectives.internal.kernel.Packers;
import dev.collectives.internal.view.BaseKind;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Packs, unpacks and adds the floats of a compressed call, in any kind of memory. It works in pieces that stay in the
 * first-level cache. Lengths are bytes of floats, and a last unit that is not full is filled with zeros.
 */
public final class Compressor {
    /** The bytes of floats that one packed unit holds. */
    public static final int UNIT_BYTES = Packer.UNIT_VALUES * Float.BYTES;

    private static final int PIECE_BYTES = Packer.MAX_VALUES * Float.BYTES;
    private static final ThreadLocal<Pieces> PIECES = ThreadLocal.withInitial(Pieces::new);

    private static final Map<DataType, Compressor> BY_FORMAT = Stream.of(
                    DataType.BFLOAT16, DataType.FLOAT16, DataType.INT8)
            .collect(Collectors.toMap(format -> format, Compressor::new));

    private final Packers packers;

    private static final class Pieces {
        final float[] values = new float[Packer.MAX_VALUES];
        final float[] operands = new float[Packer.MAX_VALUES];
        final BoundMemory valueMemory = new BoundMemory();
        final BoundMemory operandMemory = new BoundMemory();
        final BoundMemory packedMemory = new BoundMemory();
        final long packed = packedMemory.bindNew(PIECE_BYTES);

        Pieces() {
            valueMemory.bind(BaseKind.FLOATS, values, 0, PIECE_BYTES);
            operandMemory.bind(BaseKind.FLOATS, operands, 0, PIECE_BYTES);
        }
    }

    /** The factors of one of the additions that lead to a mean. For a plain sum they are all 1. */
    public static final class Weights {
        private float term;
        private float operand;
        private float divisor;

        /** The terms are scaled down by a power of two, which is exact, so that their sum cannot overflow. */
        public void set(int meanOf, boolean isFirst, boolean isLast) {
            term = 1f / Integer.highestOneBit(2 * meanOf - 1);
            operand = isFirst ? term : 1;
            divisor = isLast ? meanOf * term : 1;
        }
    }

    private Compressor(DataType format) {
        packers = Packers.of(format);
    }

    public static Compressor of(DataType format) {
        return requireNonNull(BY_FORMAT.get(format));
    }

    public int packedUnitBytes() {
        return packers.unitBytes();
    }

    public long packedBytes(long bytes) {
        return Math.ceilDiv(bytes, UNIT_BYTES) * packedUnitBytes();
    }

    public void pack(BoundMemory source, long offset, long bytes, long address) {
        Pieces pieces = PIECES.get();
        Packer packer = packers.take(bytes);
        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            int piece = (int) Math.min(PIECE_BYTES, bytes - done);
            int units = Math.ceilDiv(piece, UNIT_BYTES);
            BoundMemory.copy(source, offset + done, pieces.valueMemory, 0, piece);
            Arrays.fill(pieces.values, piece / Float.BYTES, units * Packer.UNIT_VALUES, 0);
            packer.pack(pieces.values, units, address + packedBytes(done));
        }
    }

    public void unpack(long address, BoundMemory target, long offset, long bytes) {
        Pieces pieces = PIECES.get();
        Packer packer = packers.take(bytes);
        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            int piece = (int) Math.min(PIECE_BYTES, bytes - done);
            packer.unpack(address + packedBytes(done), Math.ceilDiv(piece, UNIT_BYTES), pieces.values);
            BoundMemory.copy(pieces.valueMemory, 0, target, offset + done, piece);
        }
    }

    /** Gives the target the values that a peer would get from the source. */
    public void round(BoundMemory source, long from, BoundMemory target, long to, long bytes) {
        long packed = PIECES.get().packed;
        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            long piece = Math.min(PIECE_BYTES, bytes - done);
            pack(source, from + done, piece, packed);
            unpack(packed, target, to + done, piece);
        }
    }

    /** Adds one rank's packed terms to the operand. In a first sum, that holds terms too, and otherwise the sums so far. */
    public void add(
            long address, BoundMemory operand, long from, BoundMemory target, long to, long bytes, Weights weights) {
        Pieces pieces = PIECES.get();
        Packer packer = packers.take(bytes);

        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            int piece = (int) Math.min(PIECE_BYTES, bytes - done);
            packer.unpack(address + packedBytes(done), Math.ceilDiv(piece, UNIT_BYTES), pieces.values);
            BoundMemory.copy(operand, from + done, pieces.operandMemory, 0, piece);
            add(pieces.values, weights.term, pieces.operands, weights.operand, piece / Float.BYTES);
            if (weights.divisor != 1) {
                divide(pieces.values, weights.divisor, piece / Float.BYTES);
            }
            BoundMemory.copy(pieces.valueMemory, 0, target, to + done, piece);
        }
    }

    private static void add(float[] values, float valueFactor, float[] operands, float operandFactor, int count) {
        for (int i = 0; i < count; i++) {
            values[i] = values[i] * valueFactor + operands[i] * operandFactor;
        }
    }

    private static void divide(float[] values, float divisor, int count) {
        for (int i = 0; i < count; i++) {
            values[i] /= divisor;
        }
    }
}
