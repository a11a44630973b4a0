package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage;

/** Wakes a group's ranks for a round of jobs, so that they need not wait inside a collective call between rounds. */
public final class JobWakeup {
    private final GroupMembers members;
    private final RankChannels channels;
    private volatile long latestRound = -1;
    private volatile Runnable listener = () -> {};

    JobWakeup(GroupMembers members, RankChannels channels) {
        this.members = members;
        this.channels = channels;
    }

    /** Sets the action that runs, under the engine's lock, when a signal arrives and when the group fails or closes. */
    public void setListener(Runnable action) {
        listener = action;
    }

    public boolean wasSignalled(long round) {
        return latestRound >= round;
    }

    /**
     * Signals the ranks at distances 1, 2, 4 and so on. Each rank that wakes signals too, so all are reached. The
     * caller holds the lock.
     */
    public void signal(long round) {
        for (int step = 1; step < members.size(); step *= 2) {
            channels.send((members.rank() + step) % members.size(), new ControlMessage.JobSignal(round));
        }
    }

    void received(long round) {
        latestRound = Math.max(latestRound, round);
        wake();
    }

    void wake() {
        listener.run();
    }
}
