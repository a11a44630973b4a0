package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.BaseKind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages that arrived before a matching receive. There is a queue for each sender, so that a receive from
 * one rank scans only that rank's messages.
 */
final class UnexpectedQueue {
    /** Eager messages that are ahead of the wanted one in a stream must be stored. Beyond this size the group fails. */
    private static final long MAX_BYTES = 256 << 20;

    private static final int OVERHEAD_BYTES = 256;

    private final Map<Integer, Deque<UnexpectedMessage>> bySender = new HashMap<>();
    private long arrivals;
    private long bytes;

    /** One message. For a long message only the RTS header is stored. */
    static final class UnexpectedMessage {
        final PeerStream from;
        final MessageHeader header;
        final BoundMemory payload = new BoundMemory();
        private final long arrival;
        boolean complete;

        @Nullable
        Message receive;

        UnexpectedMessage(PeerStream from, MessageHeader header, long arrival) {
            this.from = from;
            this.header = header;
            this.arrival = arrival;
            int bytes = header.kind() == MessageHeader.EAGER ? (int) header.bytes() : 0;
            payload.bind(BaseKind.BYTES, new byte[bytes], 0, bytes);
        }
    }

    /** Returns roughly the memory that the messages take. */
    long bytes() {
        return bytes;
    }

    UnexpectedMessage add(PeerStream from, MessageHeader header) {
        UnexpectedMessage message = new UnexpectedMessage(from, header.copy(), arrivals++);
        bySender.computeIfAbsent(from.peer, _ -> new ArrayDeque<>()).add(message);
        bytes += message.payload.bytes() + OVERHEAD_BYTES;
        if (bytes > MAX_BYTES) {
            throw new IllegalStateException((MAX_BYTES >> 20) + " MiB of messages have come that no receive matches");
        }
        return message;
    }

    /** Removes and returns the oldest message that the receive matches, or returns null. */
    @Nullable
    UnexpectedMessage take(Message receive) {
        if (bytes == 0) {
            return null;
        }
        UnexpectedMessage oldest = null;
        for (Map.Entry<Integer, Deque<UnexpectedMessage>> sender : bySender.entrySet()) {
            if (receive.peer() < 0 || receive.peer() == sender.getKey()) {
                UnexpectedMessage first = firstMatch(receive, sender.getValue());
                oldest = first != null && (oldest == null || first.arrival < oldest.arrival) ? first : oldest;
            }
        }
        if (oldest != null) {
            requireNonNull(bySender.get(oldest.from.peer)).remove(oldest);
            bytes -= oldest.payload.bytes() + OVERHEAD_BYTES;
        }
        return oldest;
    }

    void clear() {
        bySender.clear();
        bytes = 0;
    }

    private static @Nullable UnexpectedMessage firstMatch(Message receive, Deque<UnexpectedMessage> messages) {
        for (UnexpectedMessage message : messages) {
            if (receive.matches(message.from.peer, message.header.tag())) {
                return message;
            }
        }
        return null;
    }
}
