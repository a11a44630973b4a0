package dev.collectives.app.timing;

import static dev.collectives.DataType.BFLOAT16;
import static dev.collectives.DataType.COMPLEX128;
import static dev.collectives.DataType.COMPLEX64;
import static dev.collectives.DataType.FLOAT16;
import static dev.collectives.DataType.FLOAT32;
import static dev.collectives.DataType.FLOAT64;
import static dev.collectives.DataType.FLOAT64_INDEXED;
import static dev.collectives.DataType.INT16;
import static dev.collectives.DataType.INT32;
import static dev.collectives.DataType.INT64;
import static dev.collectives.DataType.INT64_INDEXED;
import static dev.collectives.DataType.INT8;
import static dev.collectives.DataType.UINT16;
import static dev.collectives.DataType.UINT32;
import static dev.collectives.DataType.UINT64;
import static dev.collectives.DataType.UINT8;
import static dev.collectives.ReduceOp.AVG;
import static dev.collectives.ReduceOp.BAND;
import static dev.collectives.ReduceOp.BOR;
import static dev.collectives.ReduceOp.BXOR;
import static dev.collectives.ReduceOp.LAND;
import static dev.collectives.ReduceOp.LOR;
import static dev.collectives.ReduceOp.LXOR;
import static dev.collectives.ReduceOp.MAX;
import static dev.collectives.ReduceOp.MAX_LOC;
import static dev.collectives.ReduceOp.MIN;
import static dev.collectives.ReduceOp.MIN_LOC;
import static dev.collectives.ReduceOp.PROD;
import static dev.collectives.ReduceOp.SUM;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A type with an operator, in one kind of memory.
 *
 * @param allocate makes a buffer of about as many bytes as it is given
 */
public record DataKind(String name, DataType type, ReduceOp op, IntFunction<Storage> allocate) {
    private static final int PARTS = 200;
    private static final int ROW_BYTES = 4096;

    /** A buffer, and the memory under it. */
    record Storage(TypedBuffer buffer, List<MemorySegment> segments, ByteOrder order) {
        static Storage of(TypedBuffer flat) {
            return new Storage(flat, List.of(flat.segment()), ByteOrder.nativeOrder());
        }
    }

    /** Returns every built-in type with each of its operators, and then the views. Doubles with {@code SUM} come first. */
    public static List<DataKind> all() {
        List<DataKind> kinds = new ArrayList<>();
        addEach(kinds, List.of(FLOAT64, FLOAT32, FLOAT16, BFLOAT16), SUM, PROD, MIN, MAX, AVG);
        addEach(kinds, List.of(COMPLEX64, COMPLEX128), SUM, PROD, AVG);
        addEach(
                kinds,
                List.of(INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64),
                SUM,
                PROD,
                MIN,
                MAX,
                LAND,
                LOR,
                LXOR,
                BAND,
                BOR,
                BXOR);
        addEach(kinds, List.of(FLOAT64_INDEXED, INT64_INDEXED), MIN_LOC, MAX_LOC);
        kinds.add(new DataKind(
                "reinterpreted",
                FLOAT32,
                SUM,
                bytes -> Storage.of(TypedBuffer.of(new byte[bytes]).as(FLOAT32))));
        kinds.add(new DataKind("concat", FLOAT32, SUM, DataKind::concatenated));
        kinds.add(new DataKind("strided-rows", FLOAT64, SUM, DataKind::rows));
        kinds.add(new DataKind("big-endian", FLOAT64, SUM, bytes -> bigEndian(ByteBuffer.allocate(bytes))));
        kinds.add(
                new DataKind("big-endian-direct", FLOAT64, SUM, bytes -> bigEndian(ByteBuffer.allocateDirect(bytes))));
        return kinds;
    }

    private static void addEach(List<DataKind> kinds, List<DataType> types, ReduceOp... operators) {
        for (DataType type : types) {
            for (ReduceOp op : operators) {
                String name = (type + "-" + op.name()).toLowerCase(Locale.ROOT);
                kinds.add(new DataKind(
                        name, type, op, bytes -> Storage.of(array(type, bytes).as(type))));
            }
        }
    }

    /** Returns the array that a user would keep the type in. */
    private static TypedBuffer array(DataType type, int bytes) {
        if (type.equals(FLOAT64) || type.equals(COMPLEX128)) {
            return TypedBuffer.of(new double[bytes / Double.BYTES]);
        }
        if (type.equals(FLOAT32) || type.equals(COMPLEX64)) {
            return TypedBuffer.of(new float[bytes / Float.BYTES]);
        }
        return switch ((int) type.byteSize()) {
            case Byte.BYTES -> TypedBuffer.of(new byte[bytes]);
            case Short.BYTES -> TypedBuffer.of(new short[bytes / Short.BYTES]);
            case Integer.BYTES -> TypedBuffer.of(new int[bytes / Integer.BYTES]);
            default -> TypedBuffer.of(new long[bytes / Long.BYTES]);
        };
    }

    private static Storage concatenated(int bytes) {
        long count = bytes / Float.BYTES;
        TypedBuffer[] parts = IntStream.range(0, PARTS)
                .mapToObj(part -> TypedBuffer.of(new float[(int) (count * (part + 1) / PARTS - count * part / PARTS)]))
                .toArray(TypedBuffer[]::new);
        return new Storage(
                TypedBuffer.concat(parts),
                Stream.of(parts).map(TypedBuffer::segment).toList(),
                ByteOrder.nativeOrder());
    }

    /** Returns the rows of a matrix without its last few columns. */
    private static Storage rows(int bytes) {
        int length = Math.min(bytes, ROW_BYTES) / Double.BYTES;
        int rows = bytes / Double.BYTES / length;
        int stride = length + 10;
        TypedBuffer matrix = TypedBuffer.of(new double[rows * stride]);
        return new Storage(matrix.strided(rows, length, stride), List.of(matrix.segment()), ByteOrder.nativeOrder());
    }

    private static Storage bigEndian(ByteBuffer bytes) {
        return new Storage(TypedBuffer.of(bytes, FLOAT64), List.of(MemorySegment.ofBuffer(bytes)), bytes.order());
    }
}
