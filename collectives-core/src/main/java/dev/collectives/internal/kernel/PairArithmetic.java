package dev.collectives.internal.kernel;

import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;

import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The operators on complex and indexed types. */
final class PairArithmetic {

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

    /** The real part is the lower half of the long, because the machine is little-endian. */
    private static long multiplyFloats(long left, long right) {
        float a = Float.intBitsToFloat((int) left);
        float b = Float.intBitsToFloat((int) (left >> Integer.SIZE));
        float c = Float.intBitsToFloat((int) right);
        float d = Float.intBitsToFloat((int) (right >> Integer.SIZE));
        return packFloats(a * c - b * d, a * d + b * c);
    }

    private static long packFloats(float real, float imaginary) {
        return Integer.toUnsignedLong(Float.floatToRawIntBits(real))
                | (Integer.toUnsignedLong(Float.floatToRawIntBits(imaginary)) << Integer.SIZE);
    }
}
