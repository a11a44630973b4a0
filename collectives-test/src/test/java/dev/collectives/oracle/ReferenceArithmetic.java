package dev.collectives.oracle;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import java.lang.foreign.MemoryLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** A data type and a plain implementation of its operators, independent of the library's kernels. */
enum ReferenceArithmetic {
    INT8(DataType.INT8, 1),
    INT16(DataType.INT16, 2),
    INT32(DataType.INT32, 4),
    INT64(DataType.INT64, 8),
    UINT8(DataType.UINT8, 1),
    UINT16(DataType.UINT16, 2),
    UINT32(DataType.UINT32, 4),
    UINT64(DataType.UINT64, 8),
    FLOAT16(DataType.FLOAT16, 2),
    BFLOAT16(DataType.BFLOAT16, 2),
    FLOAT32(DataType.FLOAT32, 4),
    FLOAT64(DataType.FLOAT64, 8),
    COMPLEX64(DataType.COMPLEX64, 4),
    COMPLEX128(DataType.COMPLEX128, 8),
    FLOAT64_INDEXED(DataType.FLOAT64_INDEXED, 8),
    INT64_INDEXED(DataType.INT64_INDEXED, 8),
    /** The map {@code x -> ax + b} and a counter. Its 12 bytes divide no slot or vector size. */
    AFFINE(DataType.of(MemoryLayout.sequenceLayout(3, JAVA_INT)), 4);

    private static final ReduceOp COMPOSE = ReduceOp.associative("compose", (left, right, result, count) -> {
        for (long i = 0; i < 3 * count; i += 3) {
            int a = left.getAtIndex(JAVA_INT, i) * right.getAtIndex(JAVA_INT, i);
            int b = left.getAtIndex(JAVA_INT, i) * right.getAtIndex(JAVA_INT, i + 1) + left.getAtIndex(JAVA_INT, i + 1);
            result.setAtIndex(JAVA_INT, i + 2, left.getAtIndex(JAVA_INT, i + 2) + right.getAtIndex(JAVA_INT, i + 2));
            result.setAtIndex(JAVA_INT, i, a);
            result.setAtIndex(JAVA_INT, i + 1, b);
        }
    });
    private static final ReduceOp ADD = ReduceOp.commutative("add", (left, right, result, count) -> {
        for (long i = 0; i < 3 * count; i++) {
            result.setAtIndex(JAVA_INT, i, left.getAtIndex(JAVA_INT, i) + right.getAtIndex(JAVA_INT, i));
        }
    });

    @SuppressWarnings("ImmutableEnumChecker")
    final DataType type;

    /** The size of each field in bytes. An element is passed as the bits of its fields, zero-extended to longs. */
    final int width;

    final int fields;

    private final boolean complex = name().startsWith("COMPLEX");
    private final boolean floating = complex || name().matches("B?FLOAT\\d+");

    ReferenceArithmetic(DataType type, int width) {
        this.type = type;
        this.width = width;
        fields = (int) type.byteSize() / width;
    }

    List<ReduceOp> operators() {
        return switch (this) {
            case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 ->
                List.of(ReduceOp.SUM, ReduceOp.PROD, ReduceOp.MIN, ReduceOp.MAX, ReduceOp.AVG);
            case COMPLEX64, COMPLEX128 -> List.of(ReduceOp.SUM, ReduceOp.PROD, ReduceOp.AVG);
            case FLOAT64_INDEXED, INT64_INDEXED -> List.of(ReduceOp.MIN_LOC, ReduceOp.MAX_LOC);
            case AFFINE -> List.of(COMPOSE, COMPOSE, ADD);
            default ->
                List.of(
                        ReduceOp.SUM,
                        ReduceOp.PROD,
                        ReduceOp.MIN,
                        ReduceOp.MAX,
                        ReduceOp.LAND,
                        ReduceOp.LOR,
                        ReduceOp.LXOR,
                        ReduceOp.BAND,
                        ReduceOp.BOR,
                        ReduceOp.BXOR);
        };
    }

    /**
     * Returns a value made from random bits. Unless the operator is ordered, floating-point values are chosen so that
     * no order of reduction rounds.
     */
    long[] value(long random, ReduceOp op) {
        long[] value = new long[fields];
        SplittableRandom bits = new SplittableRandom(random);
        for (int field = 0; field < fields; field++) {
            if (this == FLOAT64_INDEXED || this == INT64_INDEXED) {
                value[field] = field == 0 && this == FLOAT64_INDEXED
                        ? encode(bits.nextInt(-2, 2))
                        : bits.nextInt(-2, 2 + 9 * field);
            } else if (!floating) {
                value[field] = truncate(bits.nextInt(4) == 0 ? 0 : bits.nextLong());
            } else if (op.isOrdered()) {
                value[field] = encode(bits.nextDouble(-1.4, 1.4));
            } else {
                value[field] = encode(
                        op.name().equals("PROD")
                                ? (bits.nextBoolean() ? 1 : -1) * (fields == 1 && bits.nextInt(8) == 0 ? 2 : 1)
                                : bits.nextInt(-7, 8));
            }
        }
        return value;
    }

    long[] combine(String op, long[] a, long[] b) {
        return switch (this) {
            case AFFINE ->
                op.equals("add")
                        ? new long[] {truncate(a[0] + b[0]), truncate(a[1] + b[1]), truncate(a[2] + b[2])}
                        : new long[] {truncate(a[0] * b[0]), truncate(a[0] * b[1] + a[1]), truncate(a[2] + b[2])};
            case FLOAT64_INDEXED, INT64_INDEXED -> {
                int order =
                        this == INT64_INDEXED ? Long.compare(a[0], b[0]) : Double.compare(decode(a[0]), decode(b[0]));
                yield (order == 0 ? a[1] < b[1] : order < 0 == op.equals("MIN_LOC")) ? a : b;
            }
            case COMPLEX64, COMPLEX128 ->
                op.equals("PROD")
                        ? new long[] {
                            encode(product(a[0], b[0]) - product(a[1], b[1])),
                            encode(product(a[0], b[1]) + product(a[1], b[0]))
                        }
                        : new long[] {floating(op, a[0], b[0]), floating(op, a[1], b[1])};
            default -> new long[] {floating ? floating(op, a[0], b[0]) : truncate(integer(op, a[0], b[0]))};
        };
    }

    long[] divide(long[] sum, int ranks) {
        return Arrays.stream(sum).map(bits -> encode(decode(bits) / ranks)).toArray();
    }

    /** Scales a value of at most 7 to the top of the type's range. That is exact, and most sums of two then overflow. */
    long[] enlarge(long[] value) {
        int greatestExponent = this == FLOAT16 ? 15 : width == 8 ? Double.MAX_EXPONENT : Float.MAX_EXPONENT;
        return Arrays.stream(value)
                .map(bits -> encode(Math.scalb(decode(bits), greatestExponent - 2)))
                .toArray();
    }

    /** Returns the operator's identity, or null for a user's operator. */
    long[] identity(String op) {
        long sign = name().startsWith("U") ? 0 : 1L << (8 * width - 1);
        boolean floats = floating || this == FLOAT64_INDEXED;
        long first = switch (op) {
            case "PROD" -> floats ? encode(1) : 1;
            case "MIN", "MIN_LOC" -> floats ? encode(Double.POSITIVE_INFINITY) : truncate(~sign);
            case "MAX", "MAX_LOC" -> floats ? encode(Double.NEGATIVE_INFINITY) : sign;
            case "LAND" -> 1;
            case "BAND" -> truncate(-1);
            default -> 0;
        };
        return this == AFFINE
                ? null
                : fields == 1 ? new long[] {first} : new long[] {first, op.endsWith("LOC") ? Long.MAX_VALUE : 0};
    }

    /** Maps a complex number's negative zero to zero, because the sign of a zero in a product depends on the order. */
    long withoutSignOfZero(long bits) {
        return complex && decode(bits) == 0 ? 0 : bits;
    }

    private long integer(String op, long a, long b) {
        long sign = name().startsWith("U") ? 0 : 1L << (8 * width - 1);
        boolean less = Long.compareUnsigned(a ^ sign, b ^ sign) < 0;
        return switch (op) {
            case "SUM" -> a + b;
            case "PROD" -> a * b;
            case "MIN" -> less ? a : b;
            case "MAX" -> less ? b : a;
            case "BAND" -> a & b;
            case "BOR" -> a | b;
            case "BXOR" -> a ^ b;
            case "LAND" -> Math.abs(Long.signum(a) * Long.signum(b));
            case "LOR" -> Math.abs(Long.signum(a | b));
            default -> Math.abs(Long.signum(a)) ^ Math.abs(Long.signum(b));
        };
    }

    private long floating(String op, long a, long b) {
        return encode(
                switch (op) {
                    case "PROD" -> decode(a) * decode(b);
                    case "MIN" -> Math.min(decode(a), decode(b));
                    case "MAX" -> Math.max(decode(a), decode(b));
                    default -> decode(a) + decode(b);
                });
    }

    private double product(long a, long b) {
        return decode(encode(decode(a) * decode(b)));
    }

    private long truncate(long bits) {
        return bits & (-1L >>> (64 - 8 * width));
    }

    private double decode(long bits) {
        return switch (this) {
            case FLOAT16 -> Float.float16ToFloat((short) bits);
            case BFLOAT16 -> Float.intBitsToFloat((int) (bits << 16));
            case FLOAT32, COMPLEX64 -> Float.intBitsToFloat((int) bits);
            default -> Double.longBitsToDouble(bits);
        };
    }

    private long encode(double value) {
        return truncate(
                switch (this) {
                    case FLOAT16 -> Float.floatToFloat16((float) value);
                    case BFLOAT16 -> Float.floatToIntBits(toEightBits((float) value)) >>> 16;
                    case FLOAT32, COMPLEX64 -> Float.floatToIntBits((float) value);
                    default -> Double.doubleToLongBits(value);
                });
    }

    private static float toEightBits(float value) {
        int scale = 7 - Math.getExponent(value);
        return (float) Math.scalb(Math.rint(Math.scalb((double) value, scale)), -scale);
    }
}
