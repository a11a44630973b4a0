package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/** One tagged send or receive at a time. It is used again and again, so that messages make no garbage. */
public final class UcxRequest {
    /** Pointers at or above this, as signed numbers below zero, are error codes. */
    private static final int LAST_ERROR = -100;

    private final UcxWorker worker;
    private long pointer;
    private boolean receiving;
    private int status;
    private long tag;
    private long length;

    UcxRequest(UcxWorker worker) {
        this.worker = worker;
    }

    /** Whether UCX has let go of the memory. It does not drive progress. */
    public boolean isDone() {
        if (pointer == 0) {
            return true;
        }
        MemorySegment info = worker.receiveInfo();
        status = Ucp.status(pointer, receiving ? info.address() : 0);
        if (status == Ucp.IN_PROGRESS) {
            return false;
        }
        if (receiving) {
            tag = info.get(JAVA_LONG, 0);
            length = info.get(JAVA_LONG, 8);
        }
        release();
        return true;
    }

    /** Whether a finished request went well. */
    public boolean succeeded() {
        return status == Ucp.OK;
    }

    /** Whether a finished receive was too small for its message. */
    public boolean wasTruncated() {
        return status == Ucp.TRUNCATED;
    }

    /** Whether a finished receive was cancelled before any message matched it. */
    public boolean wasCancelled() {
        return status == Ucp.CANCELLED;
    }

    public String describeStatus() {
        return Ucp.describe(status);
    }

    /** The tag that a finished receive matched. */
    public long tag() {
        return tag;
    }

    /** The bytes that a finished receive got. */
    public long length() {
        return length;
    }

    /** Ends a receive that no message has matched. Any other request goes on, so wait for {@link #isDone}. */
    public void cancel() {
        if (pointer != 0 && receiving) {
            Downcalls.call(Ucp.REQUEST_CANCEL, worker.handle(), pointer);
        }
    }

    /** Stops watching. UCX may go on using the memory. */
    public void abandon() {
        if (pointer != 0) {
            status = Ucp.CANCELLED;
            release();
        }
    }

    void requireIdle() {
        if (pointer != 0) {
            throw new IllegalStateException("The request is still in use");
        }
    }

    void started(long result, boolean receiving) {
        this.receiving = receiving;
        boolean finished = result <= 0 && result >= LAST_ERROR;
        pointer = finished ? 0 : result;
        status = finished ? (int) result : Ucp.IN_PROGRESS;
    }

    private void release() {
        Ucp.free(pointer);
        pointer = 0;
    }
}
