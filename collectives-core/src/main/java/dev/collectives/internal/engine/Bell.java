package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage;

/** Wakes a group's ranks for a round of calls, so that between rounds they need not wait in one. */
public final class Bell {
    private final Members members;
    private final Channels channels;
    private volatile long lastHeard = -1;
    private volatile Runnable sleeper = () -> {};

    Bell(Members members, Channels channels) {
        this.members = members;
        this.channels = channels;
    }

    /** The action runs under the engine's lock: when the bell rings, and when the group breaks or closes. */
    public void wakes(Runnable action) {
        sleeper = action;
    }

    public boolean hasRungFor(long round) {
        return lastHeard >= round;
    }

    /** Every rank that wakes rings in turn, so each reaches only a few. The caller holds the lock. */
    public void ring(long round) {
        for (int step = 1; step < members.size(); step *= 2) {
            channels.tell((members.rank() + step) % members.size(), new ControlMessage.Summons(round));
        }
    }

    void heard(long round) {
        lastHeard = Math.max(lastHeard, round);
        wake();
    }

    void wake() {
        sleeper.run();
    }
}
