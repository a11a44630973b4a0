package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.TagRecvInfo;
import java.lang.foreign.MemorySegment;

/** Tracks one send or receive at a time. It is reused, so that a message allocates nothing. */
public final class UcxRequest {
    /** A returned pointer between this value and -1 is an error code. */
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

    /** Returns whether the request has finished, so that UCX no longer uses its memory. It does not drive progress. */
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
            tag = info.get(JAVA_LONG, TagRecvInfo.SENDER_TAG);
            length = info.get(JAVA_LONG, TagRecvInfo.LENGTH);
        }
        release();
        return true;
    }

    /** Returns whether a finished request ended without an error. */
    public boolean succeeded() {
        return status == Ucp.OK;
    }

    /** Returns whether a finished receive was too small for its message. */
    public boolean wasTruncated() {
        return status == Ucp.TRUNCATED;
    }

    /** Returns whether a finished receive was cancelled before any message matched it. */
    public boolean wasCancelled() {
        return status == Ucp.CANCELLED;
    }

    public String describeStatus() {
        return Ucp.describe(status);
    }

    /** Returns the tag that a finished receive matched. */
    public long tag() {
        return tag;
    }

    /** Returns the number of bytes that a finished receive got. */
    public long length() {
        return length;
    }

    /** Cancels a receive that no message has matched. Any other request continues, so wait for {@link #isDone}. */
    public void cancel() {
        if (pointer != 0 && receiving) {
            Ucp.REQUEST_CANCEL.call(worker.handle(), pointer);
        }
    }

    /** Stops tracking the request. UCX may continue to use its memory. */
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
