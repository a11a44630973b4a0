package dev.collectives.internal.engine.p2p;

import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.p2p.EarlyMessages.Early;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.transport.Inbound;
import dev.collectives.internal.transport.Outbound;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.WireException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point traffic with one peer: a stream of headers and payloads in each direction.
 *
 * <p>A short message is eager: its payload follows its header. A long message uses a rendezvous, so that it neither
 * blocks the stream nor has to be buffered. The sender writes only an RTS header with an id. Once a receive has matched
 * it, the receiver answers with a CTS of that id. The sender then writes a PAYLOAD header and the payload.
 */
final class Conversation {

    static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    final int peer;
    private final Mailbox mailbox;
    private final Channels channels;
    private final Inbound inbound;
    private @Nullable Outbound outbound;

    /** Sends whose header or payload is to be written, and receives whose CTS is to be written. */
    private final ArrayDeque<Message> toWrite = new ArrayDeque<>();

    private final List<Message> offered = new ArrayList<>();
    private final List<Message> granted = new ArrayList<>();
    private long lastId;

    private final Header outgoing = new Header();
    private final Transfer writing = new Transfer();
    private boolean writingHeader;
    private boolean writingPayload;

    private final Header incoming = new Header();
    private final Transfer reading = new Transfer();
    /** The payload that is being read goes to this receive or to {@link #buffering}. Both are null between payloads. */
    private @Nullable Message receiving;

    private @Nullable Early buffering;

    private boolean moved = true;
    private long quietSince;

    Conversation(int peer, Mailbox mailbox, Channels channels) {
        this.peer = peer;
        this.mailbox = mailbox;
        this.channels = channels;
        inbound = channels.from(peer, Port.Lane.POINT_TO_POINT);
        incoming.bindTo(reading);
    }

    void send(Message message) {
        message.id = 0;
        toWrite.add(message);
    }

    void grant(Message receive, long id) {
        receive.id = id;
        granted.add(receive);
        toWrite.add(receive);
    }

    /** Returns whether a transfer that is under way needs more input from the peer. */
    boolean expectsMore() {
        return !offered.isEmpty() || !granted.isEmpty() || receiving != null || buffering != null;
    }

    boolean isWriting() {
        return !toWrite.isEmpty();
    }

    boolean isQuiet(long now) {
        if (moved) {
            moved = false;
            quietSince = now;
        }
        return now - quietSince > QUIET_NANOS;
    }

    boolean write() {
        boolean any = false;
        while (!toWrite.isEmpty() && toWrite.element().isMovableHere()) {
            if (outbound == null) {
                outbound = channels.to(peer, Port.Lane.POINT_TO_POINT);
            }
            Message message = toWrite.element();
            if (!writingHeader && !writingPayload) {
                announce(message);
            }
            any |= outbound.push(writing);
            if (!writing.isFinished()) {
                break;
            }
            wrote(message);
        }
        moved |= any;
        return any;
    }

    private void announce(Message message) {
        int kind = !message.sends()
                ? Header.GRANT
                : message.id != 0
                        ? Header.PAYLOAD
                        : message.bytes() <= Header.EAGER_BYTES ? Header.EAGER : Header.OFFER;
        if (kind == Header.OFFER) {
            message.id = ++lastId;
        }
        outgoing.set(kind, message);
        outgoing.bindTo(writing);
        writingHeader = true;
    }

    private void wrote(Message message) {
        boolean wasPayload = writingPayload;
        writingHeader = false;
        writingPayload = !wasPayload && (outgoing.kind() == Header.EAGER || outgoing.kind() == Header.PAYLOAD);
        if (writingPayload) {
            bindPayload(writing, message.memory(), outgoing);
            if (outgoing.kind() == Header.EAGER) {
                // Force a copy. A zero-copy send would not finish until the peer receives.
                writing.markOverwritten();
            }
            return;
        }
        toWrite.remove();
        if (wasPayload) {
            mailbox.finish(message);
        } else if (outgoing.kind() == Header.OFFER) {
            offered.add(message);
        }
    }

    /** Reads up to the end of one message. Returns whether anything was read. */
    boolean read() {
        boolean any = false;
        while (receiving == null || receiving.isMovableHere()) {
            any |= inbound.pull(reading);
            if (!reading.isFinished()) {
                break;
            }
            if (receiving == null && buffering == null && startPayload()) {
                continue;
            }
            finishPayload();
            incoming.bindTo(reading);
            break;
        }
        moved |= any;
        return any;
    }

    /** Handles the header that was just read. Returns whether a payload follows. */
    private boolean startPayload() {
        incoming.requireSound();
        switch (incoming.kind()) {
            case Header.GRANT -> toWrite.add(take(offered, incoming.id()));
            case Header.PAYLOAD -> receiving = take(granted, incoming.id());
            default -> {
                Message receive = mailbox.match(peer, incoming);
                if (receive == null) {
                    Early early = mailbox.keep(this, incoming);
                    buffering = incoming.kind() == Header.EAGER ? early : null;
                } else if (incoming.kind() == Header.EAGER) {
                    receiving = receive;
                } else {
                    grant(receive, incoming.id());
                }
            }
        }
        Memory target = receiving != null ? receiving.memory() : buffering != null ? buffering.payload : null;
        if (target != null) {
            if (incoming.bytes() > target.bytes()) {
                throw new WireException("A payload is longer than its offer");
            }
            bindPayload(reading, target, incoming);
        }
        return target != null;
    }

    private void finishPayload() {
        if (receiving != null) {
            mailbox.finish(receiving);
        } else if (buffering != null) {
            buffering.whole = true;
        }
        receiving = null;
        buffering = null;
    }

    private static void bindPayload(Transfer transfer, Memory memory, Header header) {
        transfer.bind(memory, 0, header.bytes(), header.unit());
        transfer.start(header.typeHash());
    }

    private static Message take(List<Message> messages, long id) {
        for (int i = 0; i < messages.size(); i++) {
            if (messages.get(i).id == id) {
                return messages.remove(i);
            }
        }
        throw new WireException("A header names message " + id + ", which is not pending");
    }
}
