package dev.collectives.internal.engine;

import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.engine.fault.Watchdog;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs a group's collective calls one at a time, in the order in which they were made. */
@SuppressWarnings("ReferenceEquality") // A call is identified by its object.
final class CallQueue {
    private final CallHistory history;
    private final Watchdog watchdog;
    private final Queue<Call> behindHead = new ArrayDeque<>();

    /** The first call is kept outside the queue, because usually it is the only one. */
    private @Nullable Call head;

    private boolean headStarted;
    private @Nullable Call blocking;

    CallQueue(CallHistory history, Watchdog watchdog) {
        this.history = history;
        this.watchdog = watchdog;
    }

    void add(Call call, long timeoutNanos) {
        if (head == null) {
            head = call;
        } else {
            behindHead.add(call);
        }
        call.markPending(timeoutNanos);
        call.addUsers(1);
    }

    /** Sets the call that a thread is blocked in. Only that thread runs it, because its memory may be confined. */
    void setBlocking(@Nullable Call call) {
        blocking = call;
    }

    boolean isBlocking(Call call) {
        return call == blocking;
    }

    boolean isEmpty() {
        return head == null;
    }

    /** Returns how many calls wait behind the first. */
    int waitingCount() {
        return behindHead.size();
    }

    /** Returns the call that has started and not ended, or null. */
    @Nullable
    Call running() {
        return headStarted ? head : null;
    }

    /** Returns whether there is a call that no blocked thread is responsible for. */
    boolean needsProgress() {
        return (head != null && head != blocking) || !behindHead.isEmpty();
    }

    /** Runs calls until one has to wait. {@code awaited} is the task that the calling thread waits for, if any. */
    boolean advance(@Nullable Task awaited) {
        boolean progressed = false;
        for (Call call = head;
                call != null && (call != blocking || call == awaited) && !watchdog.isHalted();
                call = head) {
            if (!headStarted) {
                headStarted = true;
                progressed |= begin(call);
            } else {
                progressed |= call.advance();
            }
            if (!call.hasNoStepsLeft()) {
                history.waits();
                break;
            }
            history.leave(call);
            headStarted = false;
            call.end(null);
            head = behindHead.poll();
        }
        return progressed;
    }

    /** A short call is recorded only after its first sends, while it waits for the answers anyway. */
    private boolean begin(Call call) {
        call.signature.setSequence(history.entered());
        boolean recordsLate = CallHistory.isShort(call);
        if (!recordsLate) {
            history.enter(call);
        }
        try {
            call.begin();
            return call.advance();
        } finally {
            if (recordsLate) {
                history.enter(call);
            }
        }
    }

    void failAll(GroupFailure failure) {
        if (headStarted) {
            history.fail();
        }
        headStarted = false;
        for (; head != null; head = behindHead.poll()) {
            head.end(failure);
        }
    }
}
