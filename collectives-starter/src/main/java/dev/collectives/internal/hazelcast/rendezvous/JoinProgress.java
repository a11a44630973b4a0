package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.rendezvous.RendezvousStore.StoreContents;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Timeouts;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Records what a joining process has seen, to time its wait and to explain a timeout. The session's thread writes it,
 * and the thread in {@code join} reads it.
 */
final class JoinProgress {
    private static final String RAISE_TIMEOUT_HINT = "or raise collectives.cluster.join-timeout.";
    private static final int MAX_UNAUTHENTICATED_NAMED = 8;

    private final JoinSettings settings;
    private final Registration self;

    /** Includes the latest processes that have left, because ranks that started together also time out together. */
    @GuardedBy("this")
    private final SequencedMap<UUID, Registration> seen = new LinkedHashMap<>();

    @GuardedBy("this")
    private final Set<String> unauthenticated = new LinkedHashSet<>();

    @GuardedBy("this")
    private List<Registration> possiblyRunning = List.of();

    @GuardedBy("this")
    private List<String> unreachableSeeds = List.of();

    @GuardedBy("this")
    private long waitingSince;

    /** Is null from the start of the first poll until that poll returns. */
    @GuardedBy("this")
    private @Nullable StoreContents latest;

    @GuardedBy("this")
    private @Nullable RuntimeException lastError;

    JoinProgress(JoinSettings settings, Registration self) {
        this.settings = settings;
        this.self = self;
        latest = StoreContents.of(self);
        waitingSince = settings.ticker().nanos();
    }

    synchronized void beginPolling() {
        latest = null;
    }

    /**
     * Records the result of one poll.
     *
     * @param possiblyRunning every rank that this process has seen and that is not proved dead
     */
    synchronized void recordPoll(
            StoreContents contents,
            List<Registration> renewed,
            List<Registration> possiblyRunning,
            List<UnauthenticatedEntry> liveUnauthenticated) {
        latest = contents;
        this.possiblyRunning = possiblyRunning;
        lastError = null;
        if (contents.assigned().isEmpty()) {
            renewed.forEach(registration -> seen.putLast(registration.incarnationId(), registration));
            while (seen.size() > contents.registrations().size() + 2L * settings.size()) {
                seen.pollFirstEntry();
            }
        } else {
            seen.clear();
            // The world counts as running until the next poll. Otherwise a timeout shorter than the poll interval would
            // end a spare.
            waitingSince = settings.ticker().nanos() + Timeouts.RENDEZVOUS_MAX_POLL.toNanos();
        }
        for (UnauthenticatedEntry entry : liveUnauthenticated) {
            if (unauthenticated.size() < MAX_UNAUTHENTICATED_NAMED) {
                unauthenticated.add(entry.process());
            }
        }
    }

    /** Returns the rest of the join timeout, which counts from the start or from when a running world was last seen. */
    synchronized Duration timeLeft() {
        return settings.timeout().minusNanos(settings.ticker().nanos() - waitingSince);
    }

    synchronized void recordUnreachableSeeds(List<String> addresses) {
        unreachableSeeds = addresses;
    }

    synchronized void recordPollFailure(RuntimeException cause) {
        lastError = cause;
    }

    /**
     * Returns the exception that explains why the join timed out.
     *
     * @param searched a sentence that says where the other processes were looked for
     */
    synchronized CollectiveTimeoutException timeoutException(String searched) {
        seen.put(self.incarnationId(), self);
        // A poll that finds running ranks restarts the timeout. If the latest poll found some, later polls have hung.
        if (latest == null || lastError != null || !latest.assigned().isEmpty()) {
            return hazelcastUnresponsive();
        }
        if (!possiblyRunning.isEmpty()) {
            return possiblePartition("These ranks are no longer registered, but are not proved gone: "
                    + RankAssigner.processes(possiblyRunning));
        }
        List<Registration> vetoing = latest.registrations().stream()
                .filter(registration -> registration.vetoesNewWorld()
                        && !registration.incarnationId().equals(self.incarnationId()))
                .toList();
        if (!vetoing.isEmpty()) {
            return possiblePartition("These processes have seen ranks of it that are not proved gone: "
                    + RankAssigner.processes(vetoing));
        }
        if (!unreachableSeeds.isEmpty()) {
            return possiblePartition(
                    "These addresses in collectives.cluster.members neither join nor refuse a connection: "
                            + String.join(", ", unreachableSeeds));
        }
        return missingRanks(latest.registrations(), searched + describeIgnoredEntries(latest));
    }

    @GuardedBy("this")
    private CollectiveTimeoutException hazelcastUnresponsive() {
        return new JoinFailure(
                        "Hazelcast did not answer within %s%s."
                                .formatted(timeoutText(), lastError == null ? "" : " (" + lastError + ")"),
                        "Check that the Hazelcast cluster is up and can be reached, " + RAISE_TIMEOUT_HINT)
                .toTimeout(new RankAssigner(settings.size(), seen.values()).missing());
    }

    @GuardedBy("this")
    private CollectiveTimeoutException possiblePartition(String evidence) {
        return new JoinFailure(
                        "The world '%s' may still run beyond a network partition, so no new one was formed within %s. %s."
                                .formatted(settings.name(), timeoutText(), evidence),
                        "Restore the network. If that world has ended, take hosts that are off out of collectives.cluster.members,"
                                + " and start the waiting processes again.")
                .toTimeout(List.of());
    }

    @GuardedBy("this")
    private String describeIgnoredEntries(StoreContents contents) {
        String notes = "";
        if (!unauthenticated.isEmpty()) {
            notes += " Not counted, because their collectives.cluster.secret differs from this process's: %s."
                    .formatted(String.join(", ", unauthenticated));
        }
        if (contents.oversized() > 0) {
            notes += " Entries not read, because they exceed collectives.limits.record-size: %d."
                    .formatted(contents.oversized());
        }
        return notes;
    }

    @GuardedBy("this")
    private CollectiveTimeoutException missingRanks(List<Registration> present, String searched) {
        List<UUID> incarnationIds =
                present.stream().map(Registration::incarnationId).toList();
        RankAssigner assigner = new RankAssigner(settings.size(), seen.values());
        if (assigner.isFull()) { // Enough processes came, but never at the same time.
            assigner = new RankAssigner(settings.size(), present);
        }
        List<Integer> missing = assigner.missing();
        String who = assigner.registrations().stream()
                .map(registration -> registration.process()
                        + (registration.requestsRank() ? " as rank " + registration.requestedRank() : "")
                        + (incarnationIds.contains(registration.incarnationId()) ? "" : " (since gone)"))
                .collect(joining(", "));
        String ranks = missing.stream().map(String::valueOf).collect(joining(", "));
        return new JoinFailure(
                        "Only %d of %d ranks of '%s' came within %s: %s. %s %s"
                                .formatted(
                                        assigner.registrations().size(),
                                        settings.size(),
                                        settings.name(),
                                        timeoutText(),
                                        who,
                                        switch (missing.size()) {
                                            case 0 -> "One of them stopped answering.";
                                            case 1 -> "Missing: rank " + ranks + ".";
                                            default -> "Missing: ranks " + ranks + ".";
                                        },
                                        searched),
                        "Start the missing processes with the same collectives.cluster settings, " + RAISE_TIMEOUT_HINT)
                .toTimeout(missing);
    }

    private String timeoutText() {
        return DurationText.of(settings.timeout().toNanos());
    }
}
