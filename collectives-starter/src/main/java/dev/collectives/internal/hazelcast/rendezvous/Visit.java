package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.Venue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Owns the thread that makes all Hazelcast calls of one process. It opens the instance, runs the {@link
 * RendezvousProtocol} until it is stopped, and then removes the process's registration.
 */
final class Visit {
    private static final Logger log = LoggerFactory.getLogger(Visit.class);

    /** A registration that cannot be removed within this time is left to expire. */
    private static final Duration WITHDRAWAL = Duration.ofMillis(200);

    private static final Duration TEARDOWN = Duration.ofSeconds(10);
    private static final Duration EXIT_CHECK = Duration.ofMillis(250);

    private final Venue venue;
    private final JoinSettings settings;
    private final String job;
    private final Ticket ticket;
    private final Attendance attendance;
    private final Lookout lookout;
    private final Departures departures;
    private final CompletableFuture<Roster> roster = new CompletableFuture<>();
    private final Semaphore nudges = new Semaphore(0);
    private final Thread thread =
            Thread.ofPlatform().name("collectives-discovery").daemon().unstarted(this::run);
    private boolean opening = true;
    private volatile boolean ending;

    Visit(
            Venue venue,
            JoinSettings settings,
            Ticket ticket,
            Attendance attendance,
            Lookout lookout,
            Departures departures) {
        this.venue = venue;
        this.settings = settings;
        this.lookout = lookout;
        this.departures = departures;
        job = settings.name();
        this.ticket = ticket;
        this.attendance = attendance;
    }

    void start() {
        departures.add(this::nudge); // The removed member may have stored this process's registration.
        thread.start();
    }

    /** Returns the result of the join, which is cancelled if the session stops first. */
    Future<Roster> roster() {
        return roster;
    }

    /** Completes the join with a rank that a running world gave. Returns false if the join has already ended. */
    boolean seat(Roster given) {
        boolean taken = roster.complete(given);
        nudge();
        return taken;
    }

    /** Makes the thread poll now. */
    void nudge() {
        nudges.release();
    }

    /** Cancels the join and stops the session. Returns false, and does neither, if the join has already ended. */
    boolean giveUp() {
        boolean cancelled = roster.cancel(false);
        if (cancelled) {
            end();
        }
        return cancelled;
    }

    synchronized void end() {
        roster.cancel(false);
        if (opening && !ending) {
            thread.interrupt();
        }
        ending = true;
        nudge();
    }

    void awaitEnd() {
        try {
            if (!thread.join(Applicant.COURTESY.plus(WITHDRAWAL))) {
                venue.close(); // This fails a call that is stuck on an embedded member.
                thread.interrupt();
                if (!thread.join(TEARDOWN)) {
                    log.warn("Hazelcast has not let go within {} s; closing goes on without it", TEARDOWN.toSeconds());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        Runnable stopListening = () -> {};
        try {
            HazelcastInstance hazelcast = venue.open();
            stopListening = departures.listenTo(hazelcast);
            attendance.beginLooking();
            Lobby lobby = enter(hazelcast);
            opened();
            try {
                stay(hazelcast, new Applicant(settings, venue, lobby, ticket, attendance, lookout, roster));
            } finally {
                withdraw(lobby);
            }
        } catch (InterruptedException e) {
            log.debug("Left the lobby of '{}' in a hurry", job);
        } catch (RuntimeException | LinkageError e) {
            if (!roster.completeExceptionally(e)) {
                log.debug("Lost the lobby of '{}'", job, e);
            }
        } finally {
            roster.cancel(false);
            opened();
            lookout.leave();
            stopListening.run();
            venue.close();
        }
    }

    /** After this call {@link #stop()} no longer interrupts the thread, which needs to deregister undisturbed. */
    private synchronized void opened() {
        opening = false;
        Thread.interrupted();
    }

    private void stay(HazelcastInstance hazelcast, Applicant applicant) throws InterruptedException {
        do {
            step(hazelcast, applicant);
            applicant.refusal().ifPresent(roster::completeExceptionally);
        } while (!roster.isCompletedExceptionally() && rest(applicant.pause()));

        long deadline = System.nanoTime() + Applicant.COURTESY.toNanos();
        while (applicant.isNeeded() && System.nanoTime() - deadline < 0) {
            step(hazelcast, applicant);
            Thread.sleep(applicant.isNeeded() ? applicant.pause() : Duration.ZERO);
        }
    }

    private Lobby enter(HazelcastInstance hazelcast) throws InterruptedException {
        while (true) {
            try {
                return new Lobby(hazelcast, settings);
            } catch (RuntimeException e) {
                if (ending) {
                    throw e;
                }
                tolerate(hazelcast, e);
                Thread.sleep(Applicant.LONGEST_PAUSE);
            }
        }
    }

    private void step(HazelcastInstance hazelcast, Applicant applicant) throws InterruptedException {
        try {
            applicant.step();
        } catch (RuntimeException e) {
            tolerate(hazelcast, e);
        }
    }

    /**
     * Records the failure so that the call is tried again, since calls fail while members leave, clusters merge or a
     * client reconnects. Throws if Hazelcast has shut down.
     */
    private void tolerate(HazelcastInstance hazelcast, RuntimeException failure) {
        if (!hazelcast.getLifecycleService().isRunning()) {
            throw new JoinFailure("Hazelcast has shut down.", "Keep it running for as long as the ranks run.")
                    .toException(List.of(), failure);
        }
        log.debug("Cannot reach the lobby of '{}' just now", job, failure);
        attendance.couldNotLook(failure);
    }

    /** Waits for the next poll. Returns false if the session should stop. */
    private boolean rest(Duration pause) throws InterruptedException {
        for (long left = pause.toNanos(); left > 0; left -= EXIT_CHECK.toNanos()) {
            boolean nudged = nudges.tryAcquire(Math.min(left, EXIT_CHECK.toNanos()), NANOSECONDS);
            if (nudged) {
                nudges.drainPermits();
            }
            if (ending || venue.outlivesApplication()) {
                return false;
            }
            if (nudged) {
                break;
            }
        }
        return true;
    }

    private void withdraw(Lobby lobby) throws InterruptedException {
        try {
            lobby.withdraw(ticket.token()).get(WITHDRAWAL.toNanos(), NANOSECONDS);
        } catch (ExecutionException | TimeoutException | RuntimeException e) {
            log.debug("The ticket for '{}' is left to lapse", job, e);
        }
    }
}
