package dev.collectives.internal.transport;

/** Tracks whether one peer has attached one of this rank's shared buffers, and when to ask it again. */
final class Lending {
    private static final int MOST_DOUBLINGS = 20;

    private enum State {
        COPIED,
        ASKED,
        ATTACHED
    }

    private final int firstUse;
    private State state = State.COPIED;
    private long askAtUse;
    private int setbacks;
    private boolean everAsked;

    Lending(int firstUse) {
        this.firstUse = firstUse;
        askAtUse = firstUse;
    }

    boolean isAttached() {
        return state == State.ATTACHED;
    }

    boolean awaitsAnswer() {
        return state == State.ASKED;
    }

    boolean wasEverAsked() {
        return everAsked;
    }

    /** Returns whether to ask the peer now, and if so, notes that the request is outstanding. */
    boolean ask(long uses) {
        if (state != State.COPIED || uses < askAtUse) {
            return false;
        }
        state = State.ASKED;
        everAsked = true;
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
        state = State.COPIED;
        setbacks = Math.min(MOST_DOUBLINGS, setbacks + 1);
        askAtUse = uses + ((long) firstUse << setbacks);
    }
}
