package dev.collectives;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says how two elements are combined. Arithmetic is Java's: integers wrap, and MIN and MAX are those of {@link Math}.
 */
public final class ReduceOp {
    private static final List<DataType> FORMATS = List.of(DataType.BFLOAT16, DataType.FLOAT16, DataType.INT8);

    public static final ReduceOp SUM = builtIn("SUM");
    public static final ReduceOp PROD = builtIn("PROD");
    public static final ReduceOp MIN = builtIn("MIN");
    public static final ReduceOp MAX = builtIn("MAX");
    /**
     * The sum, divided by the number of ranks in it. It is defined on floating and complex types. The mean of finite
     * values is finite, even if their sum does not fit the type.
     */
    public static final ReduceOp AVG = builtIn("AVG");
    /** Logical and, for integers. Every value but 0 is true, and combining two gives 0 or 1. */
    public static final ReduceOp LAND = builtIn("LAND");
    /** Logical or; see {@link #LAND}. */
    public static final ReduceOp LOR = builtIn("LOR");
    /** Logical exclusive or; see {@link #LAND}. */
    public static final ReduceOp LXOR = builtIn("LXOR");

    public static final ReduceOp BAND = builtIn("BAND");
    public static final ReduceOp BOR = builtIn("BOR");
    public static final ReduceOp BXOR = builtIn("BXOR");
    /** The least value of an indexed type, with its index. Ties go to the lowest index. */
    public static final ReduceOp MIN_LOC = builtIn("MIN_LOC");
    /** The greatest value of an indexed type, with its index. Ties go to the lowest index. */
    public static final ReduceOp MAX_LOC = builtIn("MAX_LOC");

    private final String name;
    private final @Nullable Reducer reducer;
    private final boolean commutative;
    private final boolean isOrdered;
    private final ReduceOp ordered;
    private final Optional<DataType> compression;

    /** The compressed forms, in the order of {@link #FORMATS}. They are kept so that a repeated call is recognised. */
    private final List<ReduceOp> compressed;

    private final String description;

    private ReduceOp(String name, @Nullable Reducer reducer, boolean commutative, boolean isOrdered) {
        this.name = name;
        this.reducer = reducer;
        this.commutative = commutative;
        this.isOrdered = isOrdered;
        ordered = isOrdered ? this : new ReduceOp(name, reducer, commutative, true);
        String kind = commutative ? "commutative" : "associative";
        description = (reducer == null ? name : kind + "(" + name + ")") + (isOrdered ? ".ordered()" : "");
        compression = Optional.empty();
        compressed = description.equals("SUM") || description.equals("AVG")
                ? FORMATS.stream().map(format -> new ReduceOp(name, format)).toList()
                : List.of();
    }

    private ReduceOp(String name, DataType format) {
        this.name = name;
        reducer = null;
        commutative = true;
        isOrdered = false;
        ordered = this;
        compression = Optional.of(format);
        compressed = List.of();
        description = name + ".compressed(" + format + ")";
    }

    /** Returns an operator whose operands may be grouped and swapped freely. Ranks compare operators by name. */
    public static ReduceOp commutative(String name, Reducer reducer) {
        return custom(name, reducer, true);
    }

    /**
     * Returns an operator whose operands may be grouped freely but stay in rank order. Ranks compare operators by name.
     */
    public static ReduceOp associative(String name, Reducer reducer) {
        return custom(name, reducer, false);
    }

    private static ReduceOp builtIn(String name) {
        return new ReduceOp(name, null, true, false);
    }

    private static ReduceOp custom(@Nullable String name, @Nullable Reducer reducer, boolean commutative) {
        if (name == null || name.isBlank() || reducer == null) {
            throw new IllegalArgumentException("An operator needs a name and a reducer");
        }
        return new ReduceOp(name, reducer, commutative, false);
    }

    /**
     * Returns a form of this operator that gives the same bits as a plain loop over ranks 0, 1, 2 and so on. It takes
     * longer on many ranks.
     *
     * @throws IllegalArgumentException if this operator is compressed
     */
    public ReduceOp ordered() {
        if (compression.isPresent()) {
            throw new IllegalArgumentException(this + " rounds its terms, so it cannot be ordered");
        }
        return ordered;
    }

    /**
     * Returns a form of {@link #SUM} or {@link #AVG} whose data travel in fewer bytes, for {@code FLOAT32} in {@code
     * allReduce}, {@code reduceScatter} and {@code reduce}. The values are added as floats. Each is rounded at most
     * twice, whatever the number of ranks, and all ranks get the same bits. NaN and infinity stay non-finite.
     *
     * @param format {@code BFLOAT16}; {@code FLOAT16}, in which a magnitude of 65,520 or more becomes infinite; or
     *     {@code INT8}, in which every 64 values share a scale
     * @throws IllegalArgumentException for any other operator or format
     */
    public ReduceOp compressed(DataType format) {
        if (compressed.isEmpty()) {
            throw new IllegalArgumentException("Only SUM and AVG can be compressed, but the operator is " + this);
        }
        if (format == null || !FORMATS.contains(format)) {
            throw new IllegalArgumentException("Data can travel as one of " + FORMATS + ", but not as " + format);
        }
        return compressed.get(FORMATS.indexOf(format));
    }

    /** Returns the format in which the data travel, or empty unless this operator is {@link #compressed}. */
    public Optional<DataType> compression() {
        return compression;
    }

    public String name() {
        return name;
    }

    /** Returns the user's reducer, or empty for a built-in operator. */
    public Optional<Reducer> reducer() {
        return Optional.ofNullable(reducer);
    }

    public boolean isCommutative() {
        return commutative;
    }

    public boolean isOrdered() {
        return isOrdered;
    }

    @Override
    public String toString() {
        return description;
    }
}
