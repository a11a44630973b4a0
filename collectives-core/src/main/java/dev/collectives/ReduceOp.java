package dev.collectives;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says how two elements are combined. Arithmetic is Java's: integers wrap, and MIN and MAX are those of {@link Math}.
 */
public final class ReduceOp {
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
    private final String description;

    private ReduceOp(String name, @Nullable Reducer reducer, boolean commutative, boolean isOrdered) {
        this.name = name;
        this.reducer = reducer;
        this.commutative = commutative;
        this.isOrdered = isOrdered;
        ordered = isOrdered ? this : new ReduceOp(name, reducer, commutative, true);
        String kind = commutative ? "commutative" : "associative";
        description = (reducer == null ? name : kind + "(" + name + ")") + (isOrdered ? ".ordered()" : "");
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
     */
    public ReduceOp ordered() {
        return ordered;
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
