package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.HazelcastProvider;
import dev.collectives.internal.hazelcast.member.MemberThreads;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns the thread that makes all Hazelcast calls of one process. It opens the instance, runs the {@link
 * RendezvousProtocol} until it is stopped, and then removes the process's registration.
 */
final class RendezvousSession {
    private static final Logger log = LoggerFactory.getLogger(RendezvousSession.class);

    /** A registration that cannot be removed within this time is left to expire. */
    private static final Duration DEREGISTER_TIMEOUT = Duration.ofMillis(200);

    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration EXIT_CHECK_INTERVAL = Duration.ofMillis(250);

    private final HazelcastProvider provider;
    private final JoinSettings settings;
    private final Ticker ticker;
    private final String worldName;
    private final Registration registration;
    private final JoinProgress progress;
    private final SpareWatcher spareWatcher;
    private final MemberRemovedListener removalListener;
    private final CompletableFuture<Membership> membership = new CompletableFuture<>();
    private final Semaphore wakeups = new Semaphore(0);
    private final Thread thread = MemberThreads.unstarted("collectives-discovery", this::run);

    @GuardedBy("this")
    private boolean opening = true;

    private volatile boolean stopping;

    /** Only the session's thread uses it. */
    private boolean ended;

    RendezvousSession(
            HazelcastProvider provider,
            JoinSettings settings,
            Registration registration,
            JoinProgress progress,
            SpareWatcher spareWatcher,
            MemberRemovedListener removalListener) {
        this.provider = provider;
        this.settings = settings;
        this.spareWatcher = spareWatcher;
        this.removalListener = removalListener;
        ticker = settings.ticker();
        worldName = settings.name();
        this.registration = registration;
        this.progress = progress;
    }

    void start() {
        removalListener.add(this::wakeUp); // The removed member may have stored this process's registration.
        thread.start();
    }

    /** Returns the result of the join, which is cancelled if the session stops first. */
    Future<Membership> membership() {
        return membership;
    }

    /** Completes the join with a rank that a running world gave. Returns false if the join has already ended. */
    boolean assignRank(Membership given) {
        boolean taken = membership.complete(given);
        wakeUp();
        return taken;
    }

    /** Makes the thread poll now. */
    void wakeUp() {
        wakeups.release();
    }

    /** Cancels the join and stops the session. Returns false, and does neither, if the join has already ended. */
    boolean cancelJoin() {
        boolean cancelled = membership.cancel(false);
        if (cancelled) {
            stop();
        }
        return cancelled;
    }

    synchronized void stop() {
        membership.cancel(false);
        if (opening && !stopping) {
            thread.interrupt();
        }
        stopping = true;
        wakeUp();
    }

    void awaitStop() {
        try {
            if (!thread.join(Timeouts.RENDEZVOUS_LINGER.plus(DEREGISTER_TIMEOUT))) {
                provider.close(); // This fails a call that is stuck on an embedded member.
                thread.interrupt();
                if (!thread.join(SHUTDOWN_TIMEOUT)) {
                    log.warn(
                            "Hazelcast has not let go within {} s; closing goes on without it",
                            SHUTDOWN_TIMEOUT.toSeconds());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        try {
            LibraryThreads.repeat(() -> !ended && beginOpening(), this::useInstance);
        } finally {
            membership.cancel(false);
        }
    }

    /** Opens Hazelcast, and polls until the session stops or the instance fails. */
    private void useInstance() {
        Runnable stopListening = () -> {};
        try {
            HazelcastInstance hazelcast = provider.open();
            stopListening = removalListener.listenTo(hazelcast);
            progress.beginPolling();
            RendezvousStore store = openStore(hazelcast);
            opened();
            try {
                pollUntilStopped(
                        hazelcast,
                        new RendezvousProtocol(
                                settings, provider, store, registration, progress, spareWatcher, membership));
            } finally {
                deregister(store);
            }
            ended = true;
        } catch (InterruptedException e) {
            ended = true;
            log.debug("Was interrupted while leaving the rendezvous of '{}'", worldName);
        } catch (RuntimeException | Error e) {
            boolean isRank = !membership.completeExceptionally(e) && membership.state() == Future.State.SUCCESS;
            // A member shuts itself down when it finds the heap full. Its rank needs another, to see spares.
            ended = !isRank || !provider.canReopen();
            log.debug("Lost the rendezvous store of '{}'", worldName, e);
        } finally {
            opened();
            spareWatcher.clear();
            stopListening.run();
            provider.close();
        }
        if (!ended && !stopping) {
            LockSupport.parkNanos(Timeouts.RENDEZVOUS_MAX_POLL.toNanos());
        }
    }

    /** Lets {@link #stop()} interrupt the thread, since opening may block. Returns false if it has been called. */
    private synchronized boolean beginOpening() {
        opening = true;
        return !stopping;
    }

    /** After this call {@link #stop()} no longer interrupts the thread, which needs to deregister undisturbed. */
    private synchronized void opened() {
        opening = false;
        Thread.interrupted();
    }

    private void pollUntilStopped(HazelcastInstance hazelcast, RendezvousProtocol protocol)
            throws InterruptedException {
        for (boolean goesOn = true; goesOn; ) {
            try {
                step(hazelcast, protocol);
                protocol.rejection().ifPresent(membership::completeExceptionally);
                goesOn = !membership.isCompletedExceptionally() && awaitNextPoll(protocol.pollInterval());
            } catch (VirtualMachineError e) {
                LibraryThreads.report(e);
                LockSupport.parkNanos(LibraryThreads.PAUSE_AFTER_ERROR_NANOS);
                goesOn = !stopping;
            }
        }

        long deadline = ticker.nanos() + Timeouts.RENDEZVOUS_LINGER.toNanos();
        while (protocol.mustLinger() && ticker.nanos() - deadline < 0) {
            step(hazelcast, protocol);
            Thread.sleep(protocol.mustLinger() ? protocol.pollInterval() : Duration.ZERO);
        }
    }

    private RendezvousStore openStore(HazelcastInstance hazelcast) throws InterruptedException {
        while (true) {
            try {
                return new RendezvousStore(hazelcast, settings);
            } catch (RuntimeException e) {
                if (stopping) {
                    throw e;
                }
                handlePollFailure(hazelcast, e);
                Thread.sleep(Timeouts.RENDEZVOUS_MAX_POLL);
            }
        }
    }

    private void step(HazelcastInstance hazelcast, RendezvousProtocol protocol) throws InterruptedException {
        try {
            protocol.step();
        } catch (RuntimeException e) {
            handlePollFailure(hazelcast, e);
        }
    }

    /**
     * Records the failure so that the call is tried again, since calls fail while members leave, clusters merge or a
     * client reconnects. Throws if Hazelcast has shut down.
     */
    private void handlePollFailure(HazelcastInstance hazelcast, RuntimeException failure) {
        if (!hazelcast.getLifecycleService().isRunning()) {
            throw new JoinFailure("Hazelcast has shut down.", "Keep it running for as long as the ranks run.")
                    .toException(List.of(), failure);
        }
        log.debug("Cannot reach the rendezvous store of '{}' just now", worldName, failure);
        progress.recordPollFailure(failure);
    }

    /** Waits for the next poll. Returns false if the session should stop. The wait also ends after the interval in real time, so that a test can stop the ticker and still have its processes meet. */
    private boolean awaitNextPoll(Duration interval) throws InterruptedException {
        long due = ticker.nanos() + interval.toNanos();
        long slice = Math.min(EXIT_CHECK_INTERVAL.toNanos(), ticker.maxSleepNanos());
        for (long left = interval.toNanos(); left > 0; left -= slice) {
            boolean woken = wakeups.tryAcquire(Math.min(left, slice), NANOSECONDS);
            if (woken) {
                wakeups.drainPermits();
            }
            if (stopping || provider.outlivesApplication()) {
                return false;
            }
            if (woken || ticker.nanos() - due >= 0) {
                break;
            }
        }
        return true;
    }

    private void deregister(RendezvousStore store) throws InterruptedException {
        try {
            store.deregister(registration.incarnationId()).get(DEREGISTER_TIMEOUT.toNanos(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            log.debug("The registration for '{}' is left to expire", worldName, e);
        }
    }
}
