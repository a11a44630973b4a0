package dev.collectives.app.timing;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.DataType;
import java.lang.foreign.MemorySegment;

/** The element types that can be timed. Inputs are whole numbers that every type holds exactly. */
public enum ElementType {
    DOUBLE(DataType.FLOAT64),
    FLOAT(DataType.FLOAT32),
    LONG(DataType.INT64);

    @SuppressWarnings("ImmutableEnumChecker")
    public // It is immutable, but does not say so.
    final DataType type;

    ElementType(DataType type) {
        this.type = type;
    }

    /** Returns the eight bytes that result from setting every element to {@code value}. */
    long pattern(long value) {
        return switch (this) {
            case DOUBLE -> Double.doubleToRawLongBits((double) value);
            case FLOAT -> Float.floatToRawIntBits((float) value) * 0x1_0000_0001L;
            case LONG -> value;
        };
    }

    void set(MemorySegment values, long index, long value) {
        if (this == FLOAT) {
            values.setAtIndex(JAVA_FLOAT, index, (float) value);
        } else {
            values.setAtIndex(JAVA_LONG, index, pattern(value));
        }
    }

    double get(MemorySegment values, long index) {
        return switch (this) {
            case DOUBLE -> values.getAtIndex(JAVA_DOUBLE, index);
            case FLOAT -> values.getAtIndex(JAVA_FLOAT, index);
            case LONG -> (double) values.getAtIndex(JAVA_LONG, index);
        };
    }
}
