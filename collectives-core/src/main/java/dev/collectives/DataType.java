package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.TextHash;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.UnionLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The type of a buffer's elements. */
public final class DataType {
    public static final DataType INT8 = new DataType("INT8", JAVA_BYTE);
    public static final DataType INT16 = new DataType("INT16", JAVA_SHORT);
    public static final DataType INT32 = new DataType("INT32", JAVA_INT);
    public static final DataType INT64 = new DataType("INT64", JAVA_LONG);
    public static final DataType UINT8 = new DataType("UINT8", JAVA_BYTE);
    public static final DataType UINT16 = new DataType("UINT16", JAVA_SHORT);
    public static final DataType UINT32 = new DataType("UINT32", JAVA_INT);
    public static final DataType UINT64 = new DataType("UINT64", JAVA_LONG);
    /** IEEE 754 half precision, as {@link Float#floatToFloat16} gives it. */
    public static final DataType FLOAT16 = new DataType("FLOAT16", JAVA_SHORT);
    /** The upper half of a float. Results are rounded to nearest, ties to even. */
    public static final DataType BFLOAT16 = new DataType("BFLOAT16", JAVA_SHORT);

    public static final DataType FLOAT32 = new DataType("FLOAT32", JAVA_FLOAT);
    public static final DataType FLOAT64 = new DataType("FLOAT64", JAVA_DOUBLE);
    /** Two floats: real, then imaginary. */
    public static final DataType COMPLEX64 =
            pair("COMPLEX64", JAVA_FLOAT.withName("real"), JAVA_FLOAT.withName("imaginary"));
    /** Two doubles: real, then imaginary. */
    public static final DataType COMPLEX128 =
            pair("COMPLEX128", JAVA_DOUBLE.withName("real"), JAVA_DOUBLE.withName("imaginary"));
    /** A double, then a long index, for {@link ReduceOp#MIN_LOC} and {@link ReduceOp#MAX_LOC}. */
    public static final DataType FLOAT64_INDEXED =
            pair("FLOAT64_INDEXED", JAVA_DOUBLE.withName("value"), JAVA_LONG.withName("index"));
    /** A long, then a long index, for {@link ReduceOp#MIN_LOC} and {@link ReduceOp#MAX_LOC}. */
    public static final DataType INT64_INDEXED =
            pair("INT64_INDEXED", JAVA_LONG.withName("value"), JAVA_LONG.withName("index"));

    /** Records are limited in size, because an element is never split between two fragments of a transfer. */
    private static final int LARGEST_RECORD = 32 * 1024;

    private final String name;
    private final MemoryLayout layout;
    private final long byteSize;

    /** The kind of array in which kernels take elements of this type as they are. */
    final BaseKind arrayKind;

    /** What stands for this type in a point-to-point header. */
    final long hash;

    private DataType(String name, MemoryLayout layout) {
        this.name = name;
        this.layout = layout;
        byteSize = layout.byteSize();
        hash = TextHash.of(0, name);
        arrayKind = switch (name) {
            case "FLOAT64", "COMPLEX128" -> BaseKind.DOUBLES;
            case "FLOAT32", "COMPLEX64" -> BaseKind.FLOATS;
            default -> BaseKind.ofIntegers(Math.min(layout.byteAlignment(), Long.lowestOneBit(byteSize)));
        };
    }

    /**
     * Returns the type of a record of 1 byte to 32 KiB. Any operation moves records, and a user's {@link Reducer}
     * reduces them. Two record types are equal if their fields have the same types and offsets, whatever their names.
     */
    public static DataType of(MemoryLayout layout) {
        if (layout.byteSize() == 0 || layout.byteSize() > LARGEST_RECORD) {
            throw new IllegalArgumentException("A record takes 1 to %d bytes, but %s takes %d"
                    .formatted(LARGEST_RECORD, layout, layout.byteSize()));
        }
        return new DataType("record(" + describe(layout) + ")", layout);
    }

    private static DataType pair(String name, MemoryLayout first, MemoryLayout second) {
        return new DataType(name, MemoryLayout.structLayout(first, second));
    }

    private static String describe(MemoryLayout layout) {
        return switch (layout) {
            case ValueLayout value ->
                value.carrier().getSimpleName() + (value.order().equals(ByteOrder.nativeOrder()) ? "" : " swapped");
            case SequenceLayout sequence -> sequence.elementCount() + " x (" + describe(sequence.elementLayout()) + ")";
            case PaddingLayout padding -> padding.byteSize() + " unused";
            case StructLayout struct ->
                struct.memberLayouts().stream().map(DataType::describe).collect(Collectors.joining(", "));
            case UnionLayout union ->
                union.memberLayouts().stream().map(DataType::describe).collect(Collectors.joining(" | ", "(", ")"));
        };
    }

    /** Returns the layout of one element. */
    public MemoryLayout layout() {
        return layout;
    }

    /** Returns the size of one element. */
    public long byteSize() {
        return byteSize;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DataType type && name.equals(type.name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
