package dev.collectives.app.typed;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.DataType;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.LongStream;

/** The number types in which a user can give values. */
enum NumberType {
    INT(DataType.INT32),
    LONG(DataType.INT64),
    FLOAT(DataType.FLOAT32),
    DOUBLE(DataType.FLOAT64);

    @SuppressWarnings("ImmutableEnumChecker") // A type is immutable.
    final DataType type;

    NumberType(DataType type) {
        this.type = type;
    }

    /** Throws {@link NumberFormatException}. */
    Number parse(String text) {
        if (!text.matches("[-+]?(NaN|Infinity|[\\d.]+([eE][-+]?\\d+)?)")) {
            throw new NumberFormatException(text);
        }
        return switch (this) {
            case INT -> (Number) Integer.valueOf(text);
            case LONG -> (Number) Long.valueOf(text);
            case FLOAT -> (Number) Float.valueOf(text);
            case DOUBLE -> (Number) Double.valueOf(text);
        };
    }

    TypedBuffer allocate(int count) {
        return switch (this) {
            case INT -> TypedBuffer.of(new int[count]);
            case LONG -> TypedBuffer.of(new long[count]);
            case FLOAT -> TypedBuffer.of(new float[count]);
            case DOUBLE -> TypedBuffer.of(new double[count]);
        };
    }

    TypedBuffer buffer(List<String> texts) {
        TypedBuffer buffer = allocate(texts.size());
        for (int i = 0; i < texts.size(); i++) {
            Number value = parse(texts.get(i));
            switch (this) {
                case INT -> buffer.segment().setAtIndex(JAVA_INT, i, value.intValue());
                case LONG -> buffer.segment().setAtIndex(JAVA_LONG, i, value.longValue());
                case FLOAT -> buffer.segment().setAtIndex(JAVA_FLOAT, i, value.floatValue());
                case DOUBLE -> buffer.segment().setAtIndex(JAVA_DOUBLE, i, value.doubleValue());
            }
        }
        return buffer;
    }

    List<String> texts(TypedBuffer buffer) {
        MemorySegment values = buffer.segment();
        return LongStream.range(0, buffer.count())
                .mapToObj(i -> switch (this) {
                    case INT -> String.valueOf(values.getAtIndex(JAVA_INT, i));
                    case LONG -> String.valueOf(values.getAtIndex(JAVA_LONG, i));
                    case FLOAT -> String.valueOf(values.getAtIndex(JAVA_FLOAT, i));
                    case DOUBLE -> String.valueOf(values.getAtIndex(JAVA_DOUBLE, i));
                })
                .toList();
    }
}
