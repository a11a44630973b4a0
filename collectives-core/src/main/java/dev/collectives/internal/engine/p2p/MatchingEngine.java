package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.fault.Watchdog;
import dev.collectives.internal.engine.p2p.UnexpectedQueue.UnexpectedMessage;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches a group's point-to-point messages with its receives, oldest first. It reads from a peer only while a local
 * operation needs that, so a sender that runs ahead is held back by its channel, and its messages are not stored.
 */
public final class MatchingEngine {
    // Other ranks get a failure only as text, so the MPI facade finds its error class by these.
    public static final String DOES_NOT_FIT = "a message does not fit its receive";
    public static final String ANOTHER_TYPE = "of another type";

    /** A stalled rank reads unexpected messages from any peer, up to this size. */
    private static final long UNEXPECTED_BYTES_WHILE_STALLED = 16 << 20;

    /**
     * A rank reads unexpected messages from a peer that it is writing to, up to this size, so that two ranks that both
     * send first do not deadlock.
     */
    private static final long UNEXPECTED_BYTES_WHILE_SENDING = 2 * UNEXPECTED_BYTES_WHILE_STALLED;

    /** A check of the deadlines visits every pending message, so the pause after it grows with their number. */
    private static final int MESSAGES_PER_PAUSE = 64;

    private static final long PAUSE_NANOS = 128_000;
    private static final int MESSAGES_PER_ROUND = 64;

    private final GroupMembers members;
    private final RankChannels channels;
    private final Watchdog watchdog;
    private final List<PeerStream> streams = new ArrayList<>();
    private @Nullable PeerStream[] byPeer = {};

    private final List<Message> pending = new ArrayList<>();
    private final PostedReceives postedReceives;

    private final UnexpectedQueue unexpected = new UnexpectedQueue();
    /** A probe takes no part in matching. It waits until its message is among the unexpected ones. */
    private final PostedReceives probes;

    private final List<UnexpectedMessage> matchedUnexpected = new ArrayList<>();

    private long postedCount;
    private int firstStream;
    private boolean draining;

    /** A rank that polls for a message never waits, but is as stalled as one that does. */
    private boolean hasProbedInVain;

    private long stalledAt;
    private long checkedAt;

    public MatchingEngine(GroupMembers members, RankChannels channels, Watchdog watchdog) {
        this.members = members;
        this.channels = channels;
        this.watchdog = watchdog;
        postedReceives = new PostedReceives(members.size());
        probes = new PostedReceives(members.size());
    }

    public boolean isInUse() {
        return hasWork() || !streams.isEmpty();
    }

    public boolean hasWork() {
        return !pending.isEmpty();
    }

    public boolean isDraining() {
        return draining;
    }

    public List<Message> pending() {
        return pending;
    }

    public int pendingCount() {
        return pending.size();
    }

    public PeerStream streamOf(int peer) {
        if (byPeer.length == 0) {
            byPeer = new PeerStream[members.size()];
        }
        PeerStream stream = byPeer[peer];
        if (stream == null) {
            stream = new PeerStream(
                    peer, this, channels, members.process(peer).capabilities().has(Feature.INLINE_MESSAGES));
            byPeer[peer] = stream;
            streams.add(stream);
        }
        return stream;
    }

    public long postedCount() {
        return postedCount;
    }

    public void post(Message message) {
        message.order = postedCount++;
        message.index = pending.size();
        pending.add(message);
        message.posted();
        if (message.peer() == CollectiveTemplate.NO_RANK) {
            finishEmpty(message);
            return;
        }
        if (watchdog.isHalted()) {
            return;
        }
        if (message.isSend()) {
            streamOf(message.peer()).send(message);
        } else if (!(message.isProbe() ? answer(message) : matchUnexpected(message))) {
            if (message.peer() >= 0) {
                streamOf(message.peer());
            }
            queueOf(message).add(message);
        }
    }

    /** Ends a receive or a probe that no message has matched, and returns whether it was one. */
    public boolean cancel(Message message) {
        boolean cancels = !message.isDone() && message.awaitsMatch && !watchdog.isHalted();
        if (cancels) {
            hasProbedInVain |= message.isProbe();
            queueOf(message).remove(message);
            finishEmpty(message);
        }
        return cancels;
    }

    private PostedReceives queueOf(Message message) {
        return message.isProbe() ? probes : postedReceives;
    }

    private void finishEmpty(Message message) {
        message.matched(CollectiveTemplate.NO_RANK, CollectiveTemplate.ANY_TAG, 0);
        finish(message);
    }

    private boolean answer(Message probe) {
        boolean claims = probe.form() == Message.Form.CLAIM;
        UnexpectedMessage found = claims ? unexpected.take(probe) : unexpected.peek(probe);
        if (found != null) {
            probe.claimed = claims ? found : null;
            probe.matched(found.from.peer, found.header.tag(), found.header.bytes());
            finish(probe);
        }
        return found != null;
    }

    /**
     * Moves a message that fits one cell past all queues, if nothing in them comes before it, and returns whether it did. If
     * the caller {@code mayPoll}, a receive first waits a moment for its message.
     */
    public boolean finishAtOnce(Message message, boolean mayPoll) {
        message.reset();
        // A rank that is alone has no other thread to run the receive for a send to itself.
        if (message.peer() < 0
                || message.peer() == members.rank()
                || watchdog.isHalted()
                || message.isOnDevice()
                || message.form() != Message.Form.PLAIN) {
            return false;
        }
        PeerStream stream = streamOf(message.peer());
        boolean finished = message.isSend()
                ? stream.sendAtOnce(message)
                : pending.isEmpty() && unexpected.bytes() == 0 && stream.receiveAtOnce(message, mayPoll);
        if (finished) {
            postedCount++;
        }
        return finished;
    }

    public boolean advance() {
        boolean progressed = deliverMatched();
        // Each round starts with another peer, so that a busy peer cannot starve the others of a receive from any
        // source.
        firstStream = firstStream + 1 >= streams.size() ? 0 : firstStream + 1;
        for (int i = 0, count = streams.size(); i < count && !watchdog.isHalted(); i++) {
            PeerStream stream = streams.get(firstStream + i < count ? firstStream + i : firstStream + i - count);
            progressed |= stream.write();
            if (stream.expectsMore()
                    || postedReceives.awaits(stream.peer)
                    || probes.awaits(stream.peer)
                    || (stream.isWriting() && unexpected.bytes() < UNEXPECTED_BYTES_WHILE_SENDING)
                    || (draining && unexpected.bytes() < UNEXPECTED_BYTES_WHILE_STALLED)) {
                progressed |= read(stream);
            }
        }
        return progressed;
    }

    /** Reads one message, and goes on with more while no other peer's message could take their receives. */
    private boolean read(PeerStream stream) {
        int reads = 0;
        while (reads < MESSAGES_PER_ROUND
                && (reads == 0
                        || (postedReceives.awaitsOnly(stream.peer) && !stream.expectsMore() && !watchdog.isHalted()))
                && stream.read()) {
            reads++;
        }
        return reads > 0;
    }

    /**
     * Checks the pending messages, and starts or stops draining.
     *
     * @param callWaited how long the group's current collective call has waited, or 0
     */
    public void checkDeadlines(long callWaited, long now) {
        if (Math.abs(now - checkedAt) < pending.size() / MESSAGES_PER_PAUSE * PAUSE_NANOS) {
            return;
        }
        checkedAt = now;
        long longestWait = callWaited;
        for (int i = 0; i < pending.size() && !watchdog.isHalted(); i++) {
            longestWait = Math.max(longestWait, check(pending.get(i), now));
        }
        if (longestWait > Timeouts.RECEIVE_STALL.toNanos() || hasProbedInVain) {
            hasProbedInVain = false;
            draining = true;
            stalledAt = now;
        } else if (now - stalledAt > Timeouts.RECEIVE_DRAIN.toNanos()) {
            draining = false;
        }
    }

    /** Returns how long the message has waited. */
    private long check(Message message, long now) {
        long waited = message.waited(now);
        PeerStream stream = message.peer() >= 0 ? streamOf(message.peer()) : null;
        boolean quiet = stream != null && stream.isQuiet(now) && waited > Timeouts.STREAM_QUIET.toNanos();
        watchdog.checkMessage(message, message.peer(), quiet, now);
        if (stream != null && stream.isDueForProbe(waited, now)) {
            watchdog.probe(stream.peer);
        }
        return waited;
    }

    public void fail(GroupFailure groupFailure) {
        while (!pending.isEmpty()) {
            pending.removeLast().end(groupFailure);
        }
        postedReceives.clear();
        probes.clear();
        unexpected.clear();
        matchedUnexpected.clear();
    }

    void finish(Message message) {
        Message last = pending.removeLast();
        if (message.index < pending.size()) {
            pending.set(message.index, last);
            last.index = message.index;
        }
        message.end(null);
    }

    /** Removes and returns the oldest posted receive that matches an arriving message, or returns null. */
    @Nullable
    Message match(int source, MessageHeader header) {
        Message receive = postedReceives.take(source, header.tag());
        return receive != null && accept(receive, source, header) ? receive : null;
    }

    UnexpectedMessage addUnexpected(PeerStream from, MessageHeader header) {
        UnexpectedMessage message = unexpected.add(from, header);
        for (boolean isFree = true; isFree; ) {
            Message probe = probes.take(from.peer, header.tag());
            isFree = probe != null && answer(probe) && probe.form() == Message.Form.PROBE;
        }
        return message;
    }

    private boolean matchUnexpected(Message receive) {
        UnexpectedMessage message = receive.form() == Message.Form.CLAIMED ? receive.claimed : unexpected.take(receive);
        if (message != null && accept(receive, message.from.peer, message.header)) {
            if (message.header.kind() == MessageHeader.RTS) {
                message.from.sendCts(receive, message.header.id());
            } else {
                message.receive = receive;
                matchedUnexpected.add(message);
            }
        }
        return message != null;
    }

    private boolean deliverMatched() {
        boolean any = false;
        for (int i = matchedUnexpected.size() - 1; i >= 0; i--) {
            UnexpectedMessage message = matchedUnexpected.get(i);
            Message receive = requireNonNull(message.receive);
            if (message.complete && receive.claimOrWakeOwner()) {
                BoundMemory.copy(message.payload, 0, receive.memory(), 0, message.payload.bytes());
                matchedUnexpected.remove(i);
                finish(receive);
                any = true;
            }
        }
        return any;
    }

    /** Records the match, or fails the group if the message is too long or of another type.  */
    private boolean accept(Message receive, int source, MessageHeader header) {
        if (header.fits(receive)) {
            receive.matched(source, header.tag(), header.bytes());
            return true;
        }
        String sent = "send(%d %s, to %d, tag %d)"
                .formatted(
                        header.bytes() / header.elementBytes(),
                        header.hasTypeOf(receive)
                                ? header.typeHash() == receive.typeHash()
                                        ? receive.type()
                                        : "of " + header.elementBytes() + " bytes each"
                                : ANOTHER_TYPE + ", " + header.elementBytes() + " bytes each",
                        members.rank(),
                        header.tag());
        watchdog.fail(
                GroupFailure.Kind.MISMATCH,
                Stream.of(source, members.rank()).distinct().sorted().toList(),
                "at " + receive,
                DOES_NOT_FIT + "\n  " + sent + " by " + members.describe(source) + "\n  " + receive + " by "
                        + members.describe(members.rank()),
                null);
        return false;
    }
}
