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
 * Makes a group's blocking calls of one kind. They share this object, so that a repeated call is already planned and
 * bound, and allocates nothing.
 *
 * <p>{@link Group#begin} returns it to a thread that holds the engine's lock and has claimed the group. That thread
 * sets all that the collective takes, and must then call one {@code run} method, which gives both back.
 */
final class BlockingCall {
    private final Group group;
    private final GroupState state;
    private final ArgumentBinder arguments;
    private final Call call;
    private final CallArgs args;

    /** An array of one value for each kind of array, made on first use. */
    private final @Nullable Object[] scalars = new Object[BaseKind.values().length];

    private long timeoutNanos;

    BlockingCall(Group group, Collective collective) {
        this.group = group;
        state = group.state();
        arguments = group.arguments();
        call = state.newCall(true);
        args = new CallArgs(collective);
    }

    BlockingCall begin(long timeout) {
        timeoutNanos = timeout;
        args.name(args.collective().label());
        return this;
    }

    /** Gives a call that the library makes for itself another name, in messages and in its signature. */
    BlockingCall named(String name) {
        args.name(name);
        return this;
    }

    BlockingCall op(@Nullable ReduceOp op) {
        args.op(op);
        return this;
    }

    BlockingCall root(int root) {
        args.root(root);
        return this;
    }

    BlockingCall inLayout(@Nullable Layout layout) {
        args.inLayout(layout);
        return this;
    }

    BlockingCall outLayout(@Nullable Layout layout) {
        args.outLayout(layout);
        return this;
    }

    void run(@Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        try {
            runBound(arguments.bind(call, args, in, out, true));
        } finally {
            end();
        }
    }

    /** Runs in place on a whole array. */
    void runOnArray(Object array, DataType type) {
        try {
            int count = Array.getLength(ArgumentBinder.notNull(array, "array"));
            runBound(arguments.bindArray(call, args, array, type, count));
        } finally {
            end();
        }
    }

    /** Runs on one value, which is passed and returned as its bits. */
    long runOnScalar(long bits, DataType type) {
        try {
            BaseKind kind = Buffers.arrayKind(type);
            Object scalar = scalars[kind.index()];
            if (scalar == null) {
                scalar = kind.newArray(1);
                scalars[kind.index()] = scalar;
            }
            kind.set(scalar, 0, bits);
            runBound(arguments.bindArray(call, args, scalar, type, 1));
            return kind.get(scalar, 0);
        } finally {
            end();
        }
    }

    private void runBound(long bytes) {
        if (args.hasChanged()) {
            group.plan(call, args, bytes);
            args.markUnchanged();
        }
        state.run(call, timeoutNanos);
    }

    private void end() {
        call.unbind();
        state.unclaim();
        state.engine().unlock();
    }
}
