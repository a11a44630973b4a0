package dev.collectives.internal.engine.exec;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a collective call, apart from its buffers. The caller sets the operator, root and layouts that the
 * collective takes. Checking the buffers then adds the type, the counts and the shift.
 *
 * <p>An instance can be reused for call after call, because {@link Call#describe} copies what it needs. The
 * buffers travel beside it, so that it never keeps a user's memory alive. It notes whether anything has
 * changed, so that a repeated call is not described and planned again.
 */
@SuppressWarnings("ReferenceEquality")
public final class CallArgs {
    /** The {@link #shift} of a call whose input and output do not overlap. */
    public static final long NO_OVERLAP = SegmentLayout.NO_OVERLAP;

    private final Collective collective;
    private String name;
    private boolean changed = true;

    private @Nullable ReduceOp op;
    private int root;
    private @Nullable Layout inLayout;
    private @Nullable Layout outLayout;

    private @Nullable DataType type;
    private long count;
    private long ownCount;
    private long shift = NO_OVERLAP;

    public CallArgs(Collective collective) {
        this.collective = collective;
        name = collective.label();
    }

    /** Returns whether any argument has changed since {@link #markUnchanged}. */
    public boolean hasChanged() {
        return changed;
    }

    public void markUnchanged() {
        changed = false;
    }

    /** Sets the call's name in messages and in its signature. */
    public CallArgs name(String name) {
        if (name != this.name) {
            this.name = name;
            changed = true;
        }
        return this;
    }

    public CallArgs op(@Nullable ReduceOp op) {
        if (op != this.op) {
            this.op = op;
            changed = true;
        }
        return this;
    }

    public @Nullable ReduceOp op() {
        return op;
    }

    public CallArgs root(int root) {
        changed |= root != this.root;
        this.root = root;
        return this;
    }

    public int root() {
        return root;
    }

    public CallArgs inLayout(@Nullable Layout layout) {
        if (layout != inLayout) {
            inLayout = layout;
            changed = true;
        }
        return this;
    }

    public @Nullable Layout inLayout() {
        return inLayout;
    }

    public CallArgs outLayout(@Nullable Layout layout) {
        if (layout != outLayout) {
            outLayout = layout;
            changed = true;
        }
        return this;
    }

    public @Nullable Layout outLayout() {
        return outLayout;
    }

    public CallArgs type(DataType type) {
        if (type != this.type) {
            this.type = type;
            changed = true;
        }
        return this;
    }

    /** Returns the type of the elements, or null for a barrier. */
    public @Nullable DataType type() {
        return type;
    }

    /**
     * Sets the lengths.
     *
     * @param count the elements of the vector or of each block; with layouts, of the longest block
     * @param ownCount the elements of the vector or of this rank's own block
     */
    public CallArgs counts(long count, long ownCount) {
        changed |= count != this.count || ownCount != this.ownCount;
        this.count = count;
        this.ownCount = ownCount;
        return this;
    }

    long count() {
        return count;
    }

    long ownCount() {
        return ownCount;
    }

    /** Sets how many bytes after the output the input starts, or {@link #NO_OVERLAP}. */
    public CallArgs shift(long shift) {
        changed |= shift != this.shift;
        this.shift = shift;
        return this;
    }

    long shift() {
        return shift;
    }

    public Collective collective() {
        return collective;
    }

    String name() {
        return name;
    }
}
