package dev.collectives.internal.kernel;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import java.nio.ByteOrder;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The operators on complex and indexed types. */
final class PairArithmetic {
    /** The bit position of the real part of a {@code COMPLEX64} that is read as a long. */
    private static final int REAL_SHIFT = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN) ? 0 : 32;

    private PairArithmetic() {}

    static @Nullable Arithmetic complex(FloatFormat parts, String op) {
        return switch (op) {
            case "SUM", "AVG" -> parts.arithmetic(op);
            case "PROD" ->
                parts == FloatFormat.SINGLE
                        ? new Arithmetic.Scalar(
                                8, PairArithmetic::multiplyFloats, packFloats(1, 0), vectorProduct(float.class))
                        : new Arithmetic.Pair(
                                (a, b, c, d) -> doubleToRawLongBits(product(a, c) - product(b, d)),
                                (a, b, c, d) -> doubleToRawLongBits(product(a, d) + product(b, c)),
                                doubleToRawLongBits(1),
                                0,
                                vectorProduct(double.class));
            default -> null;
        };
    }

    static @Nullable Arithmetic indexed(String op, boolean floating) {
        boolean least = op.equals("MIN_LOC");
        if (!least && !op.equals("MAX_LOC")) {
            return null;
        }

        LongBinaryOperator order = floating
                ? (a, b) -> compareDoubles(a, b, least)
                : (a, b) -> least ? Long.compare(a, b) : Long.compare(b, a);
        long extremeLong = least ? Long.MAX_VALUE : Long.MIN_VALUE;
        return new Arithmetic.Pair(
                (a, i, b, j) -> leftWins(order.applyAsLong(a, b), i, j) ? a : b,
                (a, i, b, j) -> leftWins(order.applyAsLong(a, b), i, j) ? i : j,
                floating
                        ? doubleToRawLongBits(least ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY)
                        : extremeLong,
                Long.MAX_VALUE,
                null);
    }

    private static VectorOp vectorProduct(Class<?> part) {
        return new VectorOp(VectorOp.Form.COMPLEX_PRODUCT, part, "MUL");
    }

    private static boolean leftWins(long order, long leftIndex, long rightIndex) {
        return order == 0 ? leftIndex <= rightIndex : order < 0;
    }

    /**
     * Returns a negative number if the left value wins. NaN wins both ways, as in {@link Math#min} and {@link
     * Math#max}.
     */
    private static long compareDoubles(long left, long right, boolean least) {
        double a = longBitsToDouble(left);
        double b = longBitsToDouble(right);
        return Double.isNaN(a) || Double.isNaN(b) || !least ? Double.compare(b, a) : Double.compare(a, b);
    }

    private static double product(long left, long right) {
        return longBitsToDouble(left) * longBitsToDouble(right);
    }

    private static long multiplyFloats(long left, long right) {
        float a = Float.intBitsToFloat((int) (left >> REAL_SHIFT));
        float b = Float.intBitsToFloat((int) (left >> (32 - REAL_SHIFT)));
        float c = Float.intBitsToFloat((int) (right >> REAL_SHIFT));
        float d = Float.intBitsToFloat((int) (right >> (32 - REAL_SHIFT)));
        return packFloats(a * c - b * d, a * d + b * c);
    }

    private static long packFloats(float real, float imaginary) {
        return Integer.toUnsignedLong(Float.floatToRawIntBits(real)) << REAL_SHIFT
                | Integer.toUnsignedLong(Float.floatToRawIntBits(imaginary)) << (32 - REAL_SHIFT);
    }
}
