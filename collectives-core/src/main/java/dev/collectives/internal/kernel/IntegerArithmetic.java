package dev.collectives.internal.kernel;

import dev.collectives.DataType;
import dev.collectives.internal.kernel.VectorOp.Form;
import java.lang.foreign.ValueLayout;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The operators on integers. Sign extension preserves the unsigned order too, so all can compute on longs. */
final class IntegerArithmetic {
    private IntegerArithmetic() {}

    static @Nullable Arithmetic of(DataType type, String op, boolean signed) {
        long least = -1L << (type.byteSize() * Byte.SIZE - 1);
        return switch (op) {
            case "SUM" -> scalar(type, Long::sum, 0, "ADD");
            case "PROD" -> scalar(type, (a, b) -> a * b, 1, "MUL");
            case "MIN" ->
                signed
                        ? scalar(type, Math::min, ~least, "MIN")
                        : scalar(type, (a, b) -> Long.compareUnsigned(a, b) < 0 ? a : b, -1, "UMIN");
            case "MAX" ->
                signed
                        ? scalar(type, Math::max, least, "MAX")
                        : scalar(type, (a, b) -> Long.compareUnsigned(a, b) > 0 ? a : b, 0, "UMAX");
            case "BAND" -> scalar(type, (a, b) -> a & b, -1, "AND");
            case "BOR" -> scalar(type, (a, b) -> a | b, 0, "OR");
            case "BXOR" -> scalar(type, (a, b) -> a ^ b, 0, "XOR");
            case "LAND" -> scalar(type, (a, b) -> a != 0 && b != 0 ? 1 : 0, 1, Form.LOGICAL, "AND");
            case "LOR" -> scalar(type, (a, b) -> a != 0 || b != 0 ? 1 : 0, 0, Form.LOGICAL, "OR");
            case "LXOR" -> scalar(type, (a, b) -> (a != 0) != (b != 0) ? 1 : 0, 0, Form.LOGICAL, "XOR");
            default -> null;
        };
    }

    private static Arithmetic scalar(DataType type, LongBinaryOperator operator, long identity, String vector) {
        return scalar(type, operator, identity, Form.LANEWISE, vector);
    }

    private static Arithmetic scalar(
            DataType type, LongBinaryOperator operator, long identity, Form form, String vector) {
        Class<?> lane = ((ValueLayout) type.layout()).carrier();
        return new Arithmetic.Scalar((int) type.byteSize(), operator, identity, new VectorOp(form, lane, vector));
    }
}
