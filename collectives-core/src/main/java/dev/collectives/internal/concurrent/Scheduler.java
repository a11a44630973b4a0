package dev.collectives.internal.concurrent;

import java.util.concurrent.locks.LockSupport;

/** Runs a world's threads and lets them sleep. A simulation supplies its own, to decide the order of all events. */
public interface Scheduler {
    Scheduler SYSTEM = new SystemScheduler();

    /** Returns the time by which threads sleep. It passes even while a test's ticker stands still. */
    long nanos();

    /** Sleeps as {@link LockSupport#parkNanos} does, so {@link LockSupport#unpark} ends the sleep. */
    void park(long nanos);

    /** Lets other threads have this core. */
    void yieldCore();

    /** See {@link LibraryThreads#unstarted}. */
    Thread unstarted(String name, Runnable body);

    /** See {@link LibraryThreads#execute}. */
    void execute(Runnable task);

    /** See {@link LibraryThreads#report}. */
    void report(Throwable thrown);
}
