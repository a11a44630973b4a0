package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.fault.Supervisor;
import dev.collectives.internal.engine.fault.Verdict;
import dev.collectives.internal.engine.p2p.EarlyMessages.Early;
import dev.collectives.internal.memory.Memory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches a group's point-to-point messages with its receives, oldest first. It reads from a peer only while a local
 * operation needs that, so a sender that runs ahead is held back by its channel, and its messages are not stored.
 */
public final class Mailbox {
    /** A stalled rank reads unexpected messages from any peer, up to this size. */
    private static final long RELIEF_BYTES = 16 << 20;

    /**
     * A rank reads unexpected messages from a peer that it is writing to, up to this size, so that two ranks that both
     * send first do not deadlock.
     */
    private static final long COURTESY_BYTES = 2 * RELIEF_BYTES;

    /**
     * A rank that has waited this long counts as stalled. It may be waiting for a peer whose sends to it are blocked.
     */
    private static final long HELD_UP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long a rank keeps reading from every peer after a stall. */
    private static final long RELIEF_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Members members;
    private final Channels channels;
    private final Supervisor supervisor;
    private final List<Conversation> conversations = new ArrayList<>();
    private @Nullable Conversation[] byPeer = {};

    private final Set<Message> pending = Collections.newSetFromMap(new IdentityHashMap<>(4));
    /** The receives that no message has matched, oldest first. */
    private final List<Message> unmatched = new ArrayList<>();

    private final EarlyMessages early = new EarlyMessages();
    private final List<Early> claimed = new ArrayList<>();

    private long posted;
    private int turn;
    private boolean relieving;
    private long heldUpAt;

    public Mailbox(Members members, Channels channels, Supervisor supervisor) {
        this.members = members;
        this.channels = channels;
        this.supervisor = supervisor;
    }

    public boolean isInUse() {
        return hasWork() || !conversations.isEmpty();
    }

    public boolean hasWork() {
        return !pending.isEmpty();
    }

    public boolean isRelieving() {
        return relieving;
    }

    public Set<Message> pending() {
        return pending;
    }

    public int pendingCount() {
        return pending.size();
    }

    public Conversation meet(int peer) {
        if (byPeer.length == 0) {
            byPeer = new Conversation[members.size()];
        }
        Conversation conversation = byPeer[peer];
        if (conversation == null) {
            conversation = new Conversation(peer, this, channels);
            byPeer[peer] = conversation;
            conversations.add(conversation);
        }
        return conversation;
    }

    public long posted() {
        return posted;
    }

    public void post(Message message) {
        posted++;
        message.posted();
        if (message.peer() == CollectiveTemplate.NO_RANK) {
            message.matched(CollectiveTemplate.NO_RANK, CollectiveTemplate.ANY_TAG, 0);
            message.end(null);
            return;
        }
        pending.add(message);
        if (supervisor.isHalted()) {
            return;
        }
        if (message.sends()) {
            meet(message.peer()).send(message);
        } else if (!matchEarly(message)) {
            if (message.peer() >= 0) {
                meet(message.peer());
            }
            unmatched.add(message);
        }
    }

    public boolean advance() {
        boolean moved = deliverClaimed();
        // Each round starts with another peer, so that a busy peer cannot starve the others of a receive from any
        // source.
        turn = turn >= conversations.size() ? 0 : turn + 1;
        for (int i = 0, count = conversations.size(); i < count && !supervisor.isHalted(); i++) {
            Conversation conversation = conversations.get((turn + i) % count);
            moved |= conversation.write();
            if (conversation.expectsMore()
                    || wantsFrom(conversation.peer)
                    || (conversation.isWriting() && early.bytes() < COURTESY_BYTES)
                    || (relieving && early.bytes() < RELIEF_BYTES)) {
                moved |= conversation.read();
            }
        }
        return moved;
    }

    /**
     * Checks the pending messages, and starts or stops draining.
     *
     * @param callWaited how long the group's current collective call has waited, or 0
     */
    public void watch(long callWaited, long now) {
        long longestWait = callWaited;
        for (Message message : pending) {
            long waited = message.waited(now);
            longestWait = Math.max(longestWait, waited);
            supervisor.watch(
                    message,
                    message.peer() >= 0 && meet(message.peer()).isQuiet(now) && waited > Conversation.QUIET_NANOS,
                    now);
        }
        if (longestWait > HELD_UP_NANOS) {
            relieving = true;
            heldUpAt = now;
        } else if (now - heldUpAt > RELIEF_NANOS) {
            relieving = false;
        }
    }

    public void fail(Verdict verdict) {
        pending.forEach(message -> message.end(verdict));
        pending.clear();
        early.clear();
    }

    void finish(Message message) {
        pending.remove(message);
        message.end(null);
    }

    /** Removes and returns the oldest posted receive that matches an arriving message, or returns null. */
    @Nullable
    Message match(int source, Header header) {
        for (int i = 0; i < unmatched.size(); i++) {
            if (unmatched.get(i).matches(source, header.tag())) {
                return accept(unmatched.get(i), source, header) ? unmatched.remove(i) : null;
            }
        }
        return null;
    }

    Early keep(Conversation from, Header header) {
        return early.keep(from, header);
    }

    private boolean matchEarly(Message receive) {
        Early message = early.take(receive);
        if (message != null && accept(receive, message.from.peer, message.header)) {
            if (message.header.kind() == Header.OFFER) {
                message.from.grant(receive, message.header.id());
            } else {
                message.receive = receive;
                claimed.add(message);
            }
        }
        return message != null;
    }

    private boolean deliverClaimed() {
        boolean any = false;
        for (int i = claimed.size() - 1; i >= 0; i--) {
            Early message = claimed.get(i);
            Message receive = requireNonNull(message.receive);
            if (message.whole && receive.isMovableHere()) {
                Memory.copy(message.payload, 0, receive.memory(), 0, message.payload.bytes());
                claimed.remove(i);
                finish(receive);
                any = true;
            }
        }
        return any;
    }

    private boolean wantsFrom(int peer) {
        for (int i = 0; i < unmatched.size(); i++) {
            if (unmatched.get(i).peer() == peer || unmatched.get(i).peer() == CollectiveTemplate.ANY_SOURCE) {
                return true;
            }
        }
        return false;
    }

    /** Records the match, or fails the group if the message is too long or of another type. */
    private boolean accept(Message receive, int source, Header header) {
        boolean sameType = header.typeHash() == Header.hash(receive.type());
        if (sameType && header.bytes() <= receive.bytes()) {
            receive.matched(source, header.tag(), header.bytes());
            return true;
        }
        String sent = "send(%d %s, to %d, tag %d)"
                .formatted(
                        header.bytes() / header.unit(),
                        sameType ? receive.type() : "of another type, " + header.unit() + " bytes each",
                        members.rank(),
                        header.tag());
        supervisor.fail(
                Verdict.Kind.MISMATCH,
                Stream.of(source, members.rank()).distinct().sorted().toList(),
                "at " + receive,
                "a message does not fit its receive\n  " + sent + " by " + members.describe(source) + "\n  " + receive
                        + " by " + members.describe(members.rank()),
                null);
        return false;
    }
}
