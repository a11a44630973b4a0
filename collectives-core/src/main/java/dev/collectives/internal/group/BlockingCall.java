package dev.collectives.internal.group;

import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallArgs;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.BaseKind;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * Makes a group's blocking calls of one kind. They share this object, which keeps a call for each recent length. So a
 * loop finds its calls already planned and bound, and allocates nothing.
 *
 * <p>{@link Group#begin} returns it to a thread that holds the engine's lock and has claimed the group. That thread
 * sets all that the collective takes, and must then call one {@code run} method, which gives both back.
 */
final class BlockingCall {
    private static final int LENGTH_BITS = 6;

    private final Group group;
    private final GroupState state;
    private final ArgumentBinder arguments;
    private final Collective collective;
    private final @Nullable Slot[] byLength = new Slot[1 << LENGTH_BITS];

    /** An array of one value for each kind of array, made on first use. */
    private final @Nullable Object[] scalars = new Object[BaseKind.values().length];

    private long timeoutNanos;
    private @Nullable String name;
    private @Nullable ReduceOp op;
    private int root;
    private @Nullable Layout inLayout;
    private @Nullable Layout outLayout;

    /** A call, with the arguments that it was planned for. */
    private record Slot(Call call, CallArgs args) {}

    BlockingCall(Group group, Collective collective) {
        this.group = group;
        state = group.state();
        arguments = group.arguments();
        this.collective = collective;
    }

    BlockingCall begin(long timeout) {
        timeoutNanos = timeout;
        name = null;
        return this;
    }

    /** Gives a call that the library makes for itself another name, in messages and in its signature. */
    BlockingCall named(String name) {
        this.name = name;
        return this;
    }

    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a write barrier.
    BlockingCall op(@Nullable ReduceOp op) {
        if (op != this.op) {
            this.op = op;
        }
        return this;
    }

    BlockingCall root(int root) {
        this.root = root;
        return this;
    }

    BlockingCall inLayout(@Nullable Layout layout) {
        inLayout = layout;
        return this;
    }

    BlockingCall outLayout(@Nullable Layout layout) {
        outLayout = layout;
        return this;
    }

    void run(@Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        Slot slot = null;
        try {
            slot = slotFor(in != null ? in.count() : out != null ? out.count() : 0);
            runBound(slot, arguments.bind(slot.call, slot.args, in, out, true));
        } finally {
            end(slot);
        }
    }

    /** Runs in place on a whole array. */
    void runOnArray(Object array, DataType type) {
        Slot slot = null;
        try {
            int count = Array.getLength(ArgumentBinder.notNull(array, "array"));
            slot = slotFor(count);
            runBound(slot, arguments.bindArray(slot.call, slot.args, array, type, count));
        } finally {
            end(slot);
        }
    }

    /** Runs on one value, which is passed and returned as its bits. */
    long runOnScalar(long bits, DataType type) {
        Slot slot = null;
        try {
            BaseKind kind = Buffers.arrayKind(type);
            Object scalar = scalars[kind.index()];
            if (scalar == null) {
                scalar = kind.newArray(1);
                scalars[kind.index()] = scalar;
            }
            kind.set(scalar, 0, bits);
            slot = slotFor(1);
            runBound(slot, arguments.bindArray(slot.call, slot.args, scalar, type, 1));
            return kind.get(scalar, 0);
        } finally {
            end(slot);
        }
    }

    /** Lengths that have the same hash share a slot, whose call is then bound again, to a plan that is still cached. */
    private Slot slotFor(long count) {
        int index = (int) ((count * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - LENGTH_BITS));
        Slot slot = byLength[index];
        if (slot == null) {
            slot = new Slot(state.newCall(true), new CallArgs(collective));
            byLength[index] = slot;
        }
        slot.args
                .name(name == null ? collective.label() : name)
                .op(op)
                .root(root)
                .inLayout(inLayout)
                .outLayout(outLayout);
        return slot;
    }

    private void runBound(Slot slot, long bytes) {
        if (slot.args.hasChanged()) {
            group.plan(slot.call, slot.args, bytes);
            slot.args.markUnchanged();
        }
        state.run(slot.call, timeoutNanos);
    }

    private void end(@Nullable Slot slot) {
        if (slot != null) {
            slot.call.unbind();
        }
        state.unclaim();
        state.engine().unlock();
    }
}
