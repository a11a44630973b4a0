package dev.collectives.internal.cluster.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.cluster.Roster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's stay in the lobby: the thread that opens the venue, steps an {@link Applicant} along, and leaves. */
final class Visit {
    private static final Logger log = LoggerFactory.getLogger(Visit.class);

    /** How long a process stays for the sake of others: enough for one that pauses longest to look three times. */
    private static final Duration COURTESY = Applicant.LONGEST_PAUSE.multipliedBy(3);

    /** A ticket that cannot be withdrawn this quickly is left to lapse. */
    private static final Duration WITHDRAWAL = Duration.ofMillis(200);

    private static final Duration TEARDOWN = Duration.ofSeconds(10);
    private static final Duration EXIT_CHECK = Duration.ofMillis(250);

    private final Venue venue;
    private final String job;
    private final Ticket ticket;
    private final Attendance attendance;
    private final CompletableFuture<Roster> roster = new CompletableFuture<>();
    private final CountDownLatch ending = new CountDownLatch(1);
    private final Thread thread =
            Thread.ofPlatform().name("collectives-discovery").daemon().unstarted(this::run);
    private boolean opening = true;

    Visit(Venue venue, String job, Ticket ticket, Attendance attendance) {
        this.venue = venue;
        this.job = job;
        this.ticket = ticket;
        this.attendance = attendance;
    }

    void start() {
        thread.start();
    }

    /** Cancelled if the visit ends first. */
    Future<Roster> roster() {
        return roster;
    }

    synchronized void end() {
        roster.cancel(false);
        if (opening && ending.getCount() > 0) {
            thread.interrupt();
        }
        ending.countDown();
    }

    void awaitEnd() {
        try {
            if (!thread.join(COURTESY.plus(WITHDRAWAL))) {
                venue.close(); // Fails a call that is stuck on an embedded member.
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
        try {
            HazelcastInstance hazelcast = venue.open();
            attendance.beginLooking();
            Lobby lobby = new Lobby(hazelcast, job);
            opened();
            try {
                stay(hazelcast, new Applicant(lobby, ticket, attendance));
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
            venue.close();
        }
    }

    /** From here on {@link #end()} does not interrupt, which would cut the leave-taking short. */
    private synchronized void opened() {
        opening = false;
        Thread.interrupted();
    }

    private void stay(HazelcastInstance hazelcast, Applicant applicant) throws InterruptedException {
        do {
            step(hazelcast, applicant);
            applicant.roster().ifPresent(roster::complete);
        } while (applicant.refusal().isEmpty() && rest(applicant.pause()));

        // A refused process stays so that the others see the conflict too, and do not wait for their timeouts.
        long deadline = System.nanoTime() + COURTESY.toNanos();
        while ((applicant.isNeeded() || applicant.refusal().isPresent()) && System.nanoTime() - deadline < 0) {
            step(hazelcast, applicant);
            Thread.sleep(applicant.isNeeded() || applicant.refusal().isPresent() ? applicant.pause() : Duration.ZERO);
        }
        applicant.refusal().ifPresent(roster::completeExceptionally);
    }

    /** Calls fail while members leave, clusters merge or a client reconnects. The next step tries again. */
    private void step(HazelcastInstance hazelcast, Applicant applicant) {
        try {
            applicant.step();
        } catch (RuntimeException e) {
            if (!hazelcast.getLifecycleService().isRunning()) {
                throw new JoinFailure("Hazelcast has shut down.", "Keep it running for as long as the ranks run.")
                        .toException(List.of(), e);
            }
            log.debug("Cannot reach the lobby of '{}' just now", job, e);
            attendance.couldNotLook(e);
        }
    }

    /** False if it is time to leave. */
    private boolean rest(Duration pause) throws InterruptedException {
        for (long left = pause.toNanos(); left > 0; left -= EXIT_CHECK.toNanos()) {
            if (ending.await(Math.min(left, EXIT_CHECK.toNanos()), NANOSECONDS) || venue.outlivesApplication()) {
                return false;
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
