package dev.collectives.internal.engine;

import dev.collectives.internal.concurrent.Scheduler;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A reentrant lock that does not allocate under contention, and whose release is a plain store. The JDK's locks release
 * with a fence, which would wait until the ring's last cache line has come from the other core. Without that fence, a
 * release can miss a thread that is just about to park, so parking is always timed.
 *
 * <p>Threads do not queue for it, because a virtual thread that has no carrier would hold up all behind it. A thread
 * that finds it taken marks it as wanted instead, and whoever comes next stands back for a moment.
 *
 * <p>It is a {@link Lock} so that Error Prone can check what it guards. No wait for it can be interrupted.
 */
final class EngineLock implements Lock {
    private static final int SLOTS = 256;
    private static final int SPINS = 64;
    private static final int STAND_BACK_PARKS = 3;
    private static final long STAND_BACK_NANOS = 20_000;
    private static final long PARK_NANOS = 200_000;
    private static final long MAX_PARK_NANOS = 50_000_000;
    private static final VarHandle OWNER;

    static {
        try {
            OWNER = MethodHandles.lookup().findVarHandle(EngineLock.class, "owner", long.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** The parked threads, of which each release wakes one. A thread that finds no slot wakes by its timeout alone. */
    private final AtomicReferenceArray<@Nullable Thread> parked = new AtomicReferenceArray<>(SLOTS);

    private final AtomicInteger parkedCount = new AtomicInteger();
    private final AtomicInteger nextSlot = new AtomicInteger();
    private final Scheduler scheduler;
    private volatile long owner;
    private volatile boolean wanted;
    private volatile boolean abandoned;
    private int holds;

    /** Only spreads the wake-ups, so it needs no synchronization. */
    private int lastWoken;

    /** Takes the lock once, because the JVM allocates when it first links an atomic operation. */
    EngineLock(Scheduler scheduler) {
        this.scheduler = scheduler;
        parked.compareAndSet(0, null, null);
        parked.get(0);
        acquire();
        unlock();
    }

    /** Waits without a deadline. That is only for a thread that cannot return until it has the lock. */
    @Override
    public void lock() {
        tryLock(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    /** Takes the lock if it is free, even if another thread wants it. */
    @Override
    public boolean tryLock() {
        if (owner != 0 || !acquire()) {
            return false;
        }
        wanted = false;
        return true;
    }

    /** Takes the lock if it is free and no other thread wants it. */
    boolean tryLockUncontended() {
        return !wanted && acquire();
    }

    @Override
    public boolean tryLock(long timeout, TimeUnit unit) {
        if (isHeldByCurrentThread()) {
            holds++;
            return true;
        }
        return tryLockUncontended() || await(unit.toNanos(timeout));
    }

    @Override
    public void unlock() {
        if (--holds == 0) {
            OWNER.setRelease(this, 0L);
            if (parkedCount.get() > 0) {
                wakeOne();
            }
        }
    }

    @Override
    public void lockInterruptibly() {
        throw new UnsupportedOperationException("An interrupt fails a call's group, and needs the lock for that");
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A thread waits by making progress, not on a condition");
    }

    /** Records that closing has given up waiting for the lock. Every wait that has a deadline then gives up too. */
    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }

    boolean isHeldByCurrentThread() {
        return owner == Thread.currentThread().threadId();
    }

    /** Returns whether another thread has found the lock taken since the owner took it. */
    boolean isWanted() {
        return wanted;
    }

    private boolean acquire() {
        if (!OWNER.compareAndSet(this, 0L, Thread.currentThread().threadId())) {
            return false;
        }
        holds = 1;
        return true;
    }

    private boolean await(long timeoutNanos) {
        boolean interrupted = Thread.interrupted();
        try {
            standBack();
            long start = scheduler.nanos();
            for (long waited = 0; !spinForIt(); waited = scheduler.nanos() - start) {
                if (waited >= timeoutNanos || (abandoned && timeoutNanos < Long.MAX_VALUE)) {
                    return false;
                }
                interrupted |= Thread.interrupted();
                park(Math.min(MAX_PARK_NANOS, PARK_NANOS + waited / 16));
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Gives the thread that wants the free lock a moment to take it. */
    private void standBack() {
        for (int round = 0; round < SPINS + STAND_BACK_PARKS && wanted && owner == 0; round++) {
            if (round < SPINS) {
                Thread.onSpinWait();
            } else {
                scheduler.park(STAND_BACK_NANOS);
            }
        }
    }

    private boolean spinForIt() {
        for (int spin = 0; spin < SPINS; spin++) {
            if (tryLock()) {
                return true;
            }
            if (!wanted) {
                wanted = true;
            }
            Thread.onSpinWait();
        }
        return false;
    }

    private void park(long nanos) {
        Thread self = Thread.currentThread();
        int slot = nextSlot.getAndIncrement() & (SLOTS - 1);
        if (!parked.compareAndSet(slot, null, self)) {
            scheduler.park(Math.min(MAX_PARK_NANOS, 16 * nanos));
            return;
        }
        parkedCount.incrementAndGet();
        try {
            if (owner != 0) {
                scheduler.park(nanos);
            }
        } finally {
            vacate(slot, self);
        }
    }

    private void wakeOne() {
        for (int step = 1, last = lastWoken; step <= SLOTS; step++) {
            int slot = (last + step) & (SLOTS - 1);
            Thread thread = parked.get(slot);
            if (thread != null && vacate(slot, thread)) {
                lastWoken = slot;
                LockSupport.unpark(thread);
                return;
            }
        }
    }

    private boolean vacate(int slot, Thread thread) {
        boolean vacated = parked.compareAndSet(slot, thread, null);
        if (vacated) {
            parkedCount.decrementAndGet();
        }
        return vacated;
    }
}
