package dev.collectives.internal.transport;

/** Tracks whether one peer has attached one of this rank's shared buffers, and when to ask it again. */
final class AttachState {
    private static final int MAX_DOUBLINGS = 20;

    private enum State {
        DETACHED,
        REQUESTED,
        ATTACHED
    }

    final int peerId;
    private final int firstUse;
    private State state = State.DETACHED;
    private long requestAtUse;
    private int failures;
    private boolean everRequested;

    AttachState(int peerId, int firstUse) {
        this.peerId = peerId;
        this.firstUse = firstUse;
        requestAtUse = firstUse;
    }

    boolean isAttached() {
        return state == State.ATTACHED;
    }

    boolean awaitsAnswer() {
        return state == State.REQUESTED;
    }

    boolean wasEverRequested() {
        return everRequested;
    }

    /** Returns whether to ask the peer now, and if so, notes that the request is outstanding. */
    boolean tryRequest(long uses) {
        if (state != State.DETACHED || uses < requestAtUse) {
            return false;
        }
        state = State.REQUESTED;
        everRequested = true;
        return true;
    }

    void attached() {
        state = State.ATTACHED;
    }

    /**
     * Each failure doubles the wait before the next request, so that a working set larger than the peer's cache does
     * not thrash it.
     */
    void detached(long uses) {
        state = State.DETACHED;
        failures = Math.min(MAX_DOUBLINGS, failures + 1);
        requestAtUse = uses + ((long) firstUse << failures);
    }
}
