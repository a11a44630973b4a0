package dev.collectives.internal.group;

import dev.collectives.ReduceOp;
import dev.collectives.internal.engine.exec.Call;
import org.jspecify.annotations.Nullable;

/** The call object that a group's blocking calls of one kind share, with the arguments that its plan was chosen for. */
final class ReusedCall {
    final Call call;

    private @Nullable ReduceOp op;
    private int root;
    private long bytes = -1;

    ReusedCall(Call call) {
        this.call = call;
    }

    @SuppressWarnings("ReferenceEquality") // An equal operator that is another object only costs a lookup.
    boolean isPlannedFor(@Nullable ReduceOp op, int root, long bytes) {
        return bytes == this.bytes && op == this.op && root == this.root;
    }

    void plannedFor(@Nullable ReduceOp op, int root, long bytes) {
        this.op = op;
        this.root = root;
        this.bytes = bytes;
    }
}
