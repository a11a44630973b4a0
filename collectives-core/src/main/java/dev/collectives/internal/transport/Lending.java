package dev.collectives.internal.transport;

/** Whether one peer can read one of this rank's shared buffers. */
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

    /** Whether the peer is to be asked now. */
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

    /** Each setback doubles the wait, so that more buffers than the peer's cache holds do not thrash it. */
    void detached(long uses) {
        state = State.COPIED;
        setbacks = Math.min(MOST_DOUBLINGS, setbacks + 1);
        askAtUse = uses + ((long) firstUse << setbacks);
    }
}
