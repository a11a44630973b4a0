package dev.collectives.internal.jobs;

import dev.collectives.internal.engine.GroupHandler;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.wire.ControlMessage;

/** Wakes a group's ranks for a round of jobs, so that they need not wait inside a collective call between rounds. */
final class JobWakeup implements GroupHandler {
    private final GroupState group;
    private final Runnable listener;
    private volatile long latestRound = -1;

    private JobWakeup(GroupState group, Runnable listener) {
        this.group = group;
        this.listener = listener;
    }

    /** The listener runs when a signal arrives, and when the group fails or is left. It must not block. */
    static JobWakeup register(GroupState group, Runnable listener) {
        JobWakeup wakeup = new JobWakeup(group, listener);
        group.engine().runLocked(() -> group.setHandler(wakeup));
        return wakeup;
    }

    boolean wasSignalled(long round) {
        return latestRound >= round;
    }

    /** Signals the ranks at distances 1, 2, 4 and so on. Each rank that wakes signals too, so all are reached. */
    void signal(long round) {
        GroupMembers members = group.members();
        group.engine().runLocked(() -> {
            for (int step = 1; step < members.size(); step *= 2) {
                group.send((members.rank() + step) % members.size(), new ControlMessage.JobSignal(round));
            }
        });
    }

    @Override
    public void received(int rank, ControlMessage message) {
        if (message instanceof ControlMessage.JobSignal(long round)) {
            latestRound = Math.max(latestRound, round);
            listener.run();
        }
    }

    @Override
    public void stopped() {
        listener.run();
    }
}
