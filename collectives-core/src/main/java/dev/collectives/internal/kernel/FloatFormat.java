package dev.collectives.internal.kernel;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.VectorOp.Form;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The floating-point formats and their operators. All compute in double and round the result. That gives the same bits
 * as computing in the format itself, because a double has more than twice the precision of the shorter formats.
 */
public enum FloatFormat {
    HALF(2, 10, Form.HALF, short.class) {
        @Override
        double decode(long bits) {
            return Float.float16ToFloat((short) bits);
        }

        @Override
        long encode(double value) {
            return Float.floatToFloat16((float) value);
        }
    },
    BFLOAT(2, 7, Form.BFLOAT, short.class) {
        @Override
        double decode(long bits) {
            return Float.intBitsToFloat((int) bits << 16);
        }

        @Override
        long encode(double value) {
            int bits = Float.floatToIntBits((float) value);
            return (bits + 0x7FFFL + (bits >> 16 & 1)) >> 16;
        }
    },
    SINGLE(4, 23, Form.LANEWISE, float.class) {
        @Override
        double decode(long bits) {
            return Float.intBitsToFloat((int) bits);
        }

        @Override
        long encode(double value) {
            return Float.floatToRawIntBits((float) value);
        }
    },
    DOUBLE(8, 52, Form.LANEWISE, double.class) {
        @Override
        double decode(long bits) {
            return Double.longBitsToDouble(bits);
        }

        @Override
        long encode(double value) {
            return Double.doubleToRawLongBits(value);
        }
    };

    private static final Map<DataType, FloatFormat> BY_TYPE = Map.of(
            DataType.FLOAT16, HALF,
            DataType.BFLOAT16, BFLOAT,
            DataType.FLOAT32, SINGLE,
            DataType.COMPLEX64, SINGLE,
            DataType.FLOAT64, DOUBLE,
            DataType.COMPLEX128, DOUBLE);

    private final int width;
    private final int fractionBits;
    private final Form form;
    private final Class<?> lane;

    FloatFormat(int width, int fractionBits, Form form, Class<?> lane) {
        this.width = width;
        this.fractionBits = fractionBits;
        this.form = form;
        this.lane = lane;
    }

    /** Returns the format of a floating type, or of the parts of a complex one. */
    public static FloatFormat of(DataType type) {
        FloatFormat format = BY_TYPE.get(type);
        if (format == null) {
            throw new IllegalArgumentException(type + " is not floating");
        }
        return format;
    }

    int width() {
        return width;
    }

    int fractionBits() {
        return fractionBits;
    }

    abstract double decode(long bits);

    abstract long encode(double value);

    public Arithmetic.Scalar division() {
        return scalar((a, b) -> a / b, 1, "DIV");
    }

    /** Returns the bits of a number of ranks, unless the format would round it. */
    public OptionalLong exactly(int ranks) {
        return decode(encode(ranks)) == ranks ? OptionalLong.of(encode(ranks)) : OptionalLong.empty();
    }

    /** Returns arithmetic that divides by an unsigned integer of 16 bits, for the numbers that the format would round. */
    public Arithmetic.Scalar divisionByInteger() {
        return new Arithmetic.Scalar(width, (a, ranks) -> encode(decode(a) / (ranks & 0xFFFF)), 1, null);
    }

    public Arithmetic.Scalar multiplication() {
        return scalar((a, b) -> a * b, 1, "MUL");
    }

    /** Encodes the reciprocal of a power of two. Multiplying by it gives the bits of the division, and is faster. */
    public long reciprocal(int powerOfTwo) {
        return encode(1.0 / powerOfTwo);
    }

    @Nullable
    Arithmetic arithmetic(String op) {
        return switch (op) {
            case "SUM", "AVG" -> scalar(Double::sum, 0, "ADD");
            case "PROD" -> multiplication();
            case "MIN" -> scalar(Math::min, Double.POSITIVE_INFINITY, "MIN");
            case "MAX" -> scalar(Math::max, Double.NEGATIVE_INFINITY, "MAX");
            default -> null;
        };
    }

    private Arithmetic.Scalar scalar(DoubleBinaryOperator operator, double identity, String vector) {
        return new Arithmetic.Scalar(
                width,
                (a, b) -> encode(operator.applyAsDouble(decode(a), decode(b))),
                encode(identity),
                new VectorOp(form, lane, vector));
    }
}
