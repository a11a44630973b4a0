package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage;

/** Wakes a group's ranks for a round of jobs, so that they need not wait inside a collective call between rounds. */
public final class Bell {
    private final Members members;
    private final Channels channels;
    private volatile long lastHeard = -1;
    private volatile Runnable sleeper = () -> {};

    Bell(Members members, Channels channels) {
        this.members = members;
        this.channels = channels;
    }

    /** Sets the action that runs, under the engine's lock, when a signal arrives and when the group fails or closes. */
    public void wakes(Runnable action) {
        sleeper = action;
    }

    public boolean hasRungFor(long round) {
        return lastHeard >= round;
    }

    /**
     * Signals the ranks at distances 1, 2, 4 and so on. Each rank that wakes signals too, so all are reached. The
     * caller holds the lock.
     */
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
