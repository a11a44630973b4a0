package dev.collectives.internal.engine;

import dev.collectives.internal.time.Ticker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A fair, reentrant lock that does not allocate under contention, and whose release is a plain store. The JDK's locks
 * release with a fence, which would wait until the ring's last cache line has come from the other core.
 *
 * <p>Without that fence, a release can miss a thread that is just about to park. So parking is always timed.
 *
 * <p>It is a {@link Lock} so that Error Prone can check what it guards. No wait for it can be interrupted.
 */
final class TicketLock implements Lock {
    private static final int WAITER_SLOTS = 256;
    private static final int SPINS = 64;
    private static final long PARK_NANOS = 200_000;
    private static final long MAX_PARK_NANOS = 50_000_000;
    private static final VarHandle NEXT = field("next");
    private static final VarHandle SERVING = field("serving");

    /**
     * The threads at the head of the queue, by ticket. A thread further back has no slot, and wakes by its timeout
     * alone.
     */
    private final AtomicReferenceArray<@Nullable Thread> waiters = new AtomicReferenceArray<>(WAITER_SLOTS);

    private final Ticker ticker;

    private volatile int next;

    @SuppressWarnings("UnusedVariable") // Through its handle.
    private int serving;

    /** Other threads read this without synchronization, and only to learn that it is not their own id. */
    private long owner;

    private int holds;

    TicketLock(Ticker ticker) {
        this.ticker = ticker;
    }

    @Override
    public void lock() {
        if (isHeldByCurrentThread()) {
            holds++;
            return;
        }
        int ticket = (int) NEXT.getAndAdd(this, 1);
        if (ticket != serving()) {
            awaitTurn(ticket, Long.MAX_VALUE);
        }
        becomeOwner();
    }

    /** Takes the lock only if no thread holds it or waits for it. */
    @Override
    public boolean tryLock() {
        int ticket = serving();
        if (next != ticket || !NEXT.compareAndSet(this, ticket, ticket + 1)) {
            return false;
        }
        becomeOwner();
        return true;
    }

    /**
     * Waits for the lock up to a timeout. A ticket cannot be returned, so after a timeout a helper thread waits for its
     * turn and passes it on.
     */
    @Override
    public boolean tryLock(long timeout, TimeUnit unit) {
        if (isHeldByCurrentThread()) {
            holds++;
            return true;
        }
        int ticket = (int) NEXT.getAndAdd(this, 1);
        if (awaitTurn(ticket, unit.toNanos(timeout))) {
            becomeOwner();
            return true;
        }
        Thread.ofPlatform().daemon().name("collectives-ticket").start(() -> {
            awaitTurn(ticket, Long.MAX_VALUE);
            serveNext();
        });
        return false;
    }

    @Override
    public void unlock() {
        if (--holds == 0) {
            owner = 0;
            serveNext();
        }
    }

    @Override
    public void lockInterruptibly() {
        throw new UnsupportedOperationException("A ticket cannot be returned");
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A thread waits by making progress, not on a condition");
    }

    boolean isHeldByCurrentThread() {
        return owner == Thread.currentThread().threadId();
    }

    boolean hasQueuedThreads() {
        return next - serving() > 1;
    }

    private void becomeOwner() {
        owner = Thread.currentThread().threadId();
        holds = 1;
    }

    private void serveNext() {
        int following = serving() + 1;
        SERVING.setRelease(this, following);
        if (next != following) {
            LockSupport.unpark(waiters.get(following & (WAITER_SLOTS - 1)));
        }
    }

    private boolean awaitTurn(int ticket, long timeoutNanos) {
        for (int spin = 0; spin < SPINS && ticket - serving() == 1; spin++) {
            Thread.onSpinWait();
        }
        Thread self = Thread.currentThread();
        boolean interrupted = false;
        long maxPark = Math.min(MAX_PARK_NANOS, ticker.maxSleepNanos());
        long start = ticker.nanos();
        for (long waited = 0; ticket != serving() && waited < timeoutNanos; waited = ticker.nanos() - start) {
            if (ticket - serving() < WAITER_SLOTS) {
                waiters.set(ticket & (WAITER_SLOTS - 1), self);
            }
            interrupted |= Thread.interrupted();
            // A thread parks longer when it has waited long or is far back in the queue.
            LockSupport.parkNanos(this, Math.min(maxPark, (ticket - serving()) * (PARK_NANOS + waited / 16)));
        }
        waiters.compareAndSet(ticket & (WAITER_SLOTS - 1), self, null);
        if (interrupted) {
            self.interrupt();
        }
        return ticket == serving();
    }

    private int serving() {
        return (int) SERVING.getAcquire(this);
    }

    private static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(TicketLock.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }
}
