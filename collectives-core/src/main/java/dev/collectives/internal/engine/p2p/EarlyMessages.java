package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.view.Carrier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages that arrived before a matching receive. There is a queue for each sender, so that a receive from
 * one rank scans only that rank's messages.
 */
final class EarlyMessages {
    /** Eager messages that are ahead of the wanted one in a stream must be stored. Beyond this size the group fails. */
    private static final long MOST_BYTES = 256 << 20;

    private static final int OVERHEAD = 256;

    private final Map<Integer, Deque<Early>> bySender = new HashMap<>();
    private long arrivals;
    private long bytes;

    /** One message. For a long message only the RTS header is stored. */
    static final class Early {
        final Conversation from;
        final Header header;
        final Memory payload = new Memory();
        private final long arrival;
        boolean whole;

        @Nullable
        Message receive;

        Early(Conversation from, Header header, long arrival) {
            this.from = from;
            this.header = header;
            this.arrival = arrival;
            int bytes = header.kind() == Header.EAGER ? (int) header.bytes() : 0;
            payload.bind(Carrier.BYTES, new byte[bytes], 0, bytes);
        }
    }

    /** Returns roughly the memory that the messages take. */
    long bytes() {
        return bytes;
    }

    Early keep(Conversation from, Header header) {
        Early message = new Early(from, header.copy(), arrivals++);
        bySender.computeIfAbsent(from.peer, _ -> new ArrayDeque<>()).add(message);
        bytes += message.payload.bytes() + OVERHEAD;
        if (bytes > MOST_BYTES) {
            throw new IllegalStateException((MOST_BYTES >> 20) + " MiB of messages have come that no receive matches");
        }
        return message;
    }

    /** Removes and returns the oldest message that the receive matches, or returns null. */
    @Nullable
    Early take(Message receive) {
        if (bytes == 0) {
            return null;
        }
        Early oldest = null;
        for (Map.Entry<Integer, Deque<Early>> sender : bySender.entrySet()) {
            if (receive.peer() < 0 || receive.peer() == sender.getKey()) {
                Early first = firstMatch(receive, sender.getValue());
                oldest = first != null && (oldest == null || first.arrival < oldest.arrival) ? first : oldest;
            }
        }
        if (oldest != null) {
            requireNonNull(bySender.get(oldest.from.peer)).remove(oldest);
            bytes -= oldest.payload.bytes() + OVERHEAD;
        }
        return oldest;
    }

    void clear() {
        bySender.clear();
        bytes = 0;
    }

    private static @Nullable Early firstMatch(Message receive, Deque<Early> messages) {
        for (Early message : messages) {
            if (receive.matches(message.from.peer, message.header.tag())) {
                return message;
            }
        }
        return null;
    }
}
