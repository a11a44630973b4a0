package dev.collectives.internal.engine.p2p;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds the messages that arrived before a matching receive. Each is queued under the four keys that can match it, so a
 * receive finds its message at once.
 */
final class UnexpectedQueue {
    /** Eager messages that are ahead of the wanted one in a stream must be stored. Beyond this size the group fails. */
    private static final long MAX_BYTES = 256 << 20;

    private static final int OVERHEAD_BYTES = 256;

    private final KeyedQueues<UnexpectedMessage> queues = new KeyedQueues<>();
    private long bytes;

    /** One message. For a long message only the RTS header is stored. */
    static final class UnexpectedMessage {
        final PeerStream from;
        final MessageHeader header;
        final BoundMemory payload = new BoundMemory();
        private final List<KeyedQueues.Node<UnexpectedMessage>> nodes = new ArrayList<>(4);
        boolean complete;

        @Nullable
        Message receive;

        UnexpectedMessage(PeerStream from, MessageHeader header) {
            this.from = from;
            this.header = header;

            int bytes = header.kind() == MessageHeader.EAGER || header.kind() == MessageHeader.INLINE
                    ? (int) header.bytes()
                    : 0;
            payload.bind(BaseKind.OPAQUE, MemorySegment.ofArray(new byte[bytes]), 0, bytes);
        }
    }

    /** Returns roughly the memory that the messages take. */
    long bytes() {
        return bytes;
    }

    UnexpectedMessage add(PeerStream from, MessageHeader header) {
        UnexpectedMessage message = new UnexpectedMessage(from, header.copy());
        enqueue(message, from.peer, header.tag());
        enqueue(message, CollectiveTemplate.ANY_SOURCE, header.tag());
        if (header.tag() >= 0) {
            enqueue(message, from.peer, CollectiveTemplate.ANY_TAG);
            enqueue(message, CollectiveTemplate.ANY_SOURCE, CollectiveTemplate.ANY_TAG);
        }
        bytes += message.payload.bytes() + OVERHEAD_BYTES;
        if (bytes > MAX_BYTES) {
            throw new IllegalStateException((MAX_BYTES >> 20) + " MiB of messages have come that no receive matches");
        }
        return message;
    }

    /** Removes and returns the oldest message that the receive matches, or returns null. */
    @Nullable
    UnexpectedMessage take(Message receive) {
        UnexpectedMessage oldest = peek(receive);
        if (oldest != null) {
            oldest.nodes.forEach(queues::remove);
            bytes -= oldest.payload.bytes() + OVERHEAD_BYTES;
        }
        return oldest;
    }

    @Nullable
    UnexpectedMessage peek(Message receive) {
        return queues.first(KeyedQueues.key(receive.peer(), receive.tag()));
    }

    void clear() {
        queues.clear();
        bytes = 0;
    }

    private void enqueue(UnexpectedMessage message, int source, int tag) {
        message.nodes.add(new KeyedQueues.Node<>(message));
        queues.add(KeyedQueues.key(source, tag), message.nodes.getLast());
    }
}
