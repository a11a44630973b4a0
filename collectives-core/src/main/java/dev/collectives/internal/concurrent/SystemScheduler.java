package dev.collectives.internal.concurrent;

import java.util.concurrent.locks.LockSupport;

/** Leaves the scheduling to the operating system. */
record SystemScheduler() implements Scheduler {
    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public void park(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The rank that is awaited may need this very core.
    public void yieldCore() {
        Thread.yield();
    }

    @Override
    public Thread unstarted(String name, Runnable body) {
        return LibraryThreads.unstarted(name, body);
    }

    @Override
    public void execute(Runnable task) {
        LibraryThreads.execute(task);
    }

    @Override
    public void report(Throwable thrown) {
        LibraryThreads.report(thrown);
    }
}
