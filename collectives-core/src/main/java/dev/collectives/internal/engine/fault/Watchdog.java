package dev.collectives.internal.engine.fault;

import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.GroupFailure.Kind;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallHistory;
import dev.collectives.internal.engine.exec.Signature;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ControlMessage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks a group's deadlines, and decides which ranks are at fault when it fails. A call that finishes quickly only
 * reads {@link #isHalted}.
 */
public final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    private final GroupMembers members;
    private final RankChannels channels;
    private final CallHistory history;
    private final Ticker ticker;
    private final AbortProtocol abortProtocol;
    /** The ranks that have left the group or were lost. */
    private final Map<Integer, Departure> departed = new TreeMap<>();

    private @Nullable StatusQuery query;
    private @Nullable SignatureMismatch signatureMismatch;

    private long loggedAsSlow = -1;

    /** The job that runs in the group, and how many calls came before it. */
    private @Nullable String job;

    private long callsBeforeJob;
    private boolean halted;

    /** What has halted the group, in case no cause gets proposed. */
    private @Nullable Throwable error;

    /**
     * How a rank went.
     *
     * @param calls how many calls it had entered, or {@link ControlMessage.Left#UNKNOWN}
     * @param how completes a sentence about the rank
     * @param orderly whether the rank itself said that it had closed the group
     */
    private record Departure(long calls, String how, boolean orderly) {}

    public Watchdog(GroupMembers members, RankChannels channels, CallHistory history, Ticker ticker) {
        this.members = members;
        this.channels = channels;
        this.history = history;
        this.ticker = ticker;
        abortProtocol = new AbortProtocol(members, channels, this::isPresent, ticker);
    }

    /** Returns whether transfers must stop, because the group has failed or is about to. */
    public boolean isHalted() {
        return halted;
    }

    /** Returns null until the ranks have agreed on a failure. */
    public @Nullable GroupFailure agreedFailure() {
        return abortProtocol.isSettled() ? abortProtocol.failure() : null;
    }

    /** Halts the group without allocating. */
    public void halt(Throwable thrown) {
        halted = true;
        error = error == null ? thrown : error;
    }

    /** Proposes a cause for a group that has halted without one, as it does when the heap has no room for a message. */
    public void proposeErrorIfNoCause() {
        if (halted && query == null && abortProtocol.failure() == null) {
            fail(
                    Kind.ABORTED,
                    List.of(members.rank()),
                    members.describe(members.rank()) + " failed with " + (error == null ? "an error" : error),
                    error);
        }
    }

    /** Names the job in which the group would fail from now on, or none. */
    public void setJob(@Nullable String name) {
        job = name;
        callsBeforeJob = history.entered();
    }

    /** Fails the group in or after its latest call. */
    public void fail(Kind kind, List<Integer> ranks, String problem, @Nullable Throwable cause) {
        fail(kind, ranks, latestCall(), problem, cause);
    }

    /**
     * Halts the group, and waits briefly for the peer's cause. A rank revokes its zero-copy buffers as soon as its
     * group fails, so a transfer can fail before the abort message arrives.
     */
    public void transferFailed(int rank, String reason) {
        halted = true;
        abortProtocol.awaitCause(
                rank,
                GroupFailure.of(
                        Kind.PEER_FAILED,
                        List.of(rank),
                        members.name(),
                        latestCall(),
                        members.describe(rank) + " is lost (" + reason + ")",
                        null));
    }

    public void fail(Kind kind, List<Integer> ranks, String where, String problem, @Nullable Throwable cause) {
        halted = true;
        abortProtocol.propose(GroupFailure.of(kind, ranks, members.name(), where, problem, cause));
    }

    /** Settles the failure without waiting for other ranks, because this rank is about to leave. */
    public void settleNow() {
        if (query != null && query.reason() == StatusQuery.Reason.MISMATCH) {
            failMismatched(query);
        }
        abortProtocol.settle();
    }

    /**
     * Halts the group, and asks all ranks what they called. {@code mismatch} is null if a status report showed the
     * difference.
     */
    public void onMismatch(@Nullable SignatureMismatch mismatch) {
        if (!halted) {
            halted = true;
            signatureMismatch = mismatch;
            query = startQuery(StatusQuery.Reason.MISMATCH);
        }
    }

    /** Returns false if the message is not about failure or status. */
    public boolean handle(int sender, ControlMessage message) {
        switch (message) {
            case ControlMessage.Abort abort -> {
                halted = true;
                abortProtocol.received(sender, abort);
            }
            case ControlMessage.Left left ->
                departed.putIfAbsent(sender, new Departure(left.calls(), "has left the group", true));
            case ControlMessage.StatusRequest request -> {
                channels.send(sender, history.report(request.sequence()));
                abortProtocol.sendDecisionTo(sender);
            }
            case ControlMessage.StatusReply report -> {
                if (history.contradicts(report)) {
                    onMismatch(null);
                }
                if (query != null) {
                    query.record(sender, report);
                }
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    public void onPeerGone(int rank, Peer peer) {
        String how = peer.failure() == null ? "has left" : "has left or cannot be reached (" + peer.failure() + ")";
        departed.putIfAbsent(rank, new Departure(ControlMessage.Left.UNKNOWN, how, false));
        if (peer.isLost() && !hasLeft(rank)) {
            fail(Kind.PEER_FAILED, List.of(rank), members.describe(rank) + " is lost (" + peer.failure() + ")", null);
        }
    }

    /** Checks the running query or abort, and the current call if there is one. */
    public void checkDeadlines(@Nullable Call call, long now) {
        if (abortProtocol.failure() != null) {
            abortProtocol.checkDeadline(now);
            return;
        }
        StatusQuery finished = query;
        if (finished != null && finished.poll(now)) {
            query = null;
            finishQuery(finished, call, now);
        }
        if (call != null && !halted) {
            checkCall(call, now);
        }
    }

    /** Checks a send or a receive. {@code quiet} means that nothing has passed to or from its peer for a while. */
    public void checkMessage(Task message, int peer, boolean quiet, long now) {
        List<Integer> blamed = peer < 0 ? List.of() : List.of(peer);
        long waited = message.waited(now);
        Departure departure = peer < 0 || departed.isEmpty() ? null : departed.get(peer);
        if (waited >= message.timeoutNanos()) {
            String who = peer < 0 ? "any rank" : members.describe(peer);
            fail(
                    Kind.TIMEOUT,
                    blamed,
                    "at " + message,
                    members.describe(members.rank()) + " waited " + DurationText.of(message.timeoutNanos()) + " for "
                            + who,
                    null);
        } else if (quiet && departure != null) {
            fail(Kind.PEER_FAILED, blamed, "at " + message, members.describe(peer) + " " + departure.how, null);
        }
    }

    /** Asks a rank that a message waits for whether it is still in the group. */
    public void probe(int rank) {
        probe(rank, -1);
    }

    private void checkCall(Call call, long now) {
        long sequence = call.signature.sequence();
        long waited = call.waited(now);
        if (!departed.isEmpty()) {
            failIfNeededRankLeft(call, sequence);
        }
        if (waited >= call.timeoutNanos() && (query == null || query.reason() == StatusQuery.Reason.SLOW)) {
            query = startQuery(StatusQuery.Reason.TIMEOUT);
        } else if (waited >= Timeouts.SLOW_CALL.toNanos() && loggedAsSlow != sequence && query == null) {
            loggedAsSlow = sequence;
            query = startQuery(StatusQuery.Reason.SLOW);
        } else if (call.isDueForProbe(waited, Timeouts.STATUS_PROBE_INTERVAL.toNanos())) {
            // Ask the awaited ranks: calls that differ may send each other nothing, and a rank that has left may never
            // have connected to this one.
            Arrays.stream(call.awaitedRanks()).forEach(rank -> probe(rank, sequence));
        }
    }

    private void probe(int rank, long sequence) {
        channels.monitor(rank);
        channels.send(rank, new ControlMessage.StatusRequest(sequence));
    }

    private void failIfNeededRankLeft(Call call, long sequence) {
        departed.forEach((rank, departure) -> {
            boolean needed = departure.calls == ControlMessage.Left.UNKNOWN
                    ? Arrays.stream(call.awaitedRanks()).anyMatch(awaited -> awaited == rank)
                    : departure.calls <= sequence;
            if (needed) {
                fail(Kind.PEER_FAILED, List.of(rank), members.describe(rank) + " " + departure.how, null);
            }
        });
    }

    private void finishQuery(StatusQuery finished, @Nullable Call call, long now) {
        if (finished.reason() == StatusQuery.Reason.MISMATCH
                || finished.firstMismatch().isPresent()) {
            failMismatched(finished);
            return;
        }
        if (call == null || call.signature.sequence() != finished.sequence()) {
            return;
        }
        List<Integer> late = finished.lateRanks();
        List<Integer> blamed = late.isEmpty()
                ? Arrays.stream(call.awaitedRanks()).sorted().boxed().toList()
                : late;
        String problem = late.isEmpty()
                ? "every rank has entered the call, but " + members.describe(members.rank()) + " still waits for "
                        + members.describe(blamed)
                : members.describe(late) + (late.size() == 1 ? " has" : " have") + " not entered the call";
        if (finished.reason() == StatusQuery.Reason.TIMEOUT) {
            fail(Kind.TIMEOUT, blamed, "after " + DurationText.of(call.timeoutNanos()) + ", " + problem, null);
        } else {
            LOG.warn(
                    "Group '{}' has waited {} at {}: {}",
                    members.name(),
                    DurationText.of(call.waited(now)),
                    call.signature.title(),
                    problem);
        }
    }

    private void failMismatched(StatusQuery finished) {
        StatusQuery.Mismatch difference = finished.firstMismatch().orElse(null);
        if (difference != null) {
            String calls = difference.callers().entrySet().stream()
                    .map(callers -> "\n  " + callers.getKey() + " by " + members.describe(callers.getValue()))
                    .collect(Collectors.joining());
            fail(
                    Kind.MISMATCH,
                    difference.atFault(),
                    "at call #" + difference.sequence(),
                    "the ranks made different calls" + calls,
                    null);
            return;
        }
        SignatureMismatch mismatch = signatureMismatch;
        if (mismatch == null) {
            fail(Kind.MISMATCH, List.of(), "the ranks made different calls", null);
            return;
        }
        int sender = members.rankOf(mismatch.peerId());
        Signature own = history.call(finished.sequence());
        // The sender's length is not known if it sends elements of another type.
        String sent = finished.sameCallBy(sender)
                .map(call -> call.equals(String.valueOf(own)) || mismatch.sentBytes() == 0
                        ? call + " sends " + mismatch.sentBytes() + " bytes, by "
                        : call + " sends elements, by ")
                .orElse("some other call by ");
        fail(
                Kind.MISMATCH,
                Stream.of(sender, members.rank()).sorted().toList(),
                "two ranks disagree\n  " + sent + members.describe(sender) + "\n  " + own + " expects "
                        + mismatch.expectedBytes() + " bytes, by " + members.describe(members.rank()),
                null);
    }

    private String latestCall() {
        Signature latest = history.call(history.entered() - 1);
        String call =
                latest == null ? "before its first call" : (history.isInCall() ? "at " : "after ") + latest.title();
        return job == null ? call : "in job '" + job + "'" + (history.entered() > callsBeforeJob ? ", " + call : "");
    }

    private StatusQuery startQuery(StatusQuery.Reason reason) {
        return new StatusQuery(reason, history, members, channels, this::isPresent, ticker.nanos());
    }

    /** Returns whether a rank has said that it closed the group. */
    boolean hasLeft(int rank) {
        Departure departure = departed.get(rank);
        return departure != null && departure.orderly;
    }

    private boolean isPresent(int rank) {
        return !departed.containsKey(rank);
    }
}
