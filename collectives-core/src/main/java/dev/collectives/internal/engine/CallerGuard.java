package dev.collectives.internal.engine;

import org.jspecify.annotations.Nullable;

/** Decides which thread may call a group. All ranks must make their calls in one order, so only one at a time may. */
final class CallerGuard {
    private final String group;
    private long claimingThread;
    private int claims;
    private @Nullable Retirement retirement;

    /** One thread has begun to replace the world, and all other threads get this failure. */
    private record Retirement(long thread, GroupFailure failure) {}

    CallerGuard(String group) {
        this.group = group;
    }

    void retire(GroupFailure failure) {
        retirement = new Retirement(Thread.currentThread().threadId(), failure);
    }

    void reinstate() {
        retirement = null;
    }

    void requireNotRetired() {
        if (retirement != null && retirement.thread != Thread.currentThread().threadId()) {
            throw retirement.failure.toException();
        }
    }

    void requireClaimable() {
        if (claims > 0 && claimingThread != Thread.currentThread().threadId()) {
            throw new IllegalStateException("Another thread is in a call on group '" + group
                    + "', and all ranks must make their calls in one order. Give each thread a duplicate() of the group,"
                    + " or, with the starter, submit the work through CollectiveJobs");
        }
    }

    void claim() {
        requireClaimable();
        claimingThread = Thread.currentThread().threadId();
        claims++;
    }

    void unclaim() {
        claims--;
    }
}
