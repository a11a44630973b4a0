package dev.collectives.internal.engine.p2p;

import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.p2p.UnexpectedQueue.UnexpectedMessage;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.InboundChannel;
import dev.collectives.internal.transport.OutboundChannel;
import dev.collectives.internal.wire.WireException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point traffic with one peer: a stream of headers and payloads in each direction.
 *
 * <p>A short message is eager: its payload follows its header. A long message uses a rendezvous, so that it neither
 * blocks the stream nor has to be buffered. The sender writes only an RTS header with an id. Once a receive has matched
 * it, the receiver answers with a CTS of that id. The sender then writes a PAYLOAD header and the payload.
 */
final class PeerStream {

    final int peer;
    private final MatchingEngine matching;
    private final RankChannels channels;
    private final InboundChannel inbound;
    private @Nullable OutboundChannel outbound;

    /** Sends whose header or payload is to be written, and receives whose CTS is to be written. */
    private final ArrayDeque<Message> toWrite = new ArrayDeque<>();

    private final KeyedQueues<Message> awaitingCts = new KeyedQueues<>();
    private final KeyedQueues<Message> awaitingPayload = new KeyedQueues<>();
    private long lastId;

    private final MessageHeader outgoing = new MessageHeader();
    private final Transfer writing = new Transfer();
    private boolean writingHeader;
    private boolean writingPayload;

    private final MessageHeader incoming = new MessageHeader();
    private final Transfer reading = new Transfer();
    /** The payload that is being read goes to this receive or to {@link #buffering}. Both are null between payloads. */
    private @Nullable Message receiving;

    private @Nullable UnexpectedMessage buffering;

    private boolean progressed = true;
    private long quietSince;
    private long probedAt;

    PeerStream(int peer, MatchingEngine matching, RankChannels channels) {
        this.peer = peer;
        this.matching = matching;
        this.channels = channels;
        inbound = channels.from(peer, GroupChannels.TrafficClass.POINT_TO_POINT);
        incoming.bindTo(reading);
    }

    void send(Message message) {
        message.id = 0;
        toWrite.add(message);
    }

    void sendCts(Message receive, long id) {
        receive.id = id;
        awaitingPayload.add(id, receive.node);
        toWrite.add(receive);
    }

    /** Returns whether a transfer that is under way needs more input from the peer. */
    boolean expectsMore() {
        return !awaitingCts.isEmpty() || !awaitingPayload.isEmpty() || receiving != null || buffering != null;
    }

    boolean isWriting() {
        return !toWrite.isEmpty();
    }

    boolean isQuiet(long now) {
        if (progressed) {
            progressed = false;
            quietSince = now;
        }
        return now - quietSince > Timeouts.STREAM_QUIET.toNanos();
    }

    /** Returns true once in each probe interval, however many messages wait for the peer. */
    boolean isDueForProbe(long waited, long now) {
        long interval = Timeouts.STATUS_PROBE_INTERVAL.toNanos();
        boolean due = waited >= interval && Math.abs(now - probedAt) >= interval;
        probedAt = due ? now : probedAt;
        return due;
    }

    boolean write() {
        boolean any = false;
        while (!toWrite.isEmpty() && toWrite.element().claimOrWakeOwner()) {
            if (outbound == null) {
                outbound = channels.to(peer, GroupChannels.TrafficClass.POINT_TO_POINT);
            }
            Message message = toWrite.element();
            if (!writingHeader && !writingPayload) {
                startHeader(message);
            }
            any |= outbound.push(writing);
            if (!writing.isFinished()) {
                break;
            }
            finishWrite(message);
        }
        progressed |= any;
        return any;
    }

    private void startHeader(Message message) {
        int kind = !message.isSend()
                ? MessageHeader.CTS
                : message.id != 0
                        ? MessageHeader.PAYLOAD
                        : message.bytes() <= MessageHeader.EAGER_BYTES ? MessageHeader.EAGER : MessageHeader.RTS;
        if (kind == MessageHeader.RTS) {
            message.id = ++lastId;
        }
        outgoing.set(kind, message);
        outgoing.bindTo(writing);
        writingHeader = true;
    }

    private void finishWrite(Message message) {
        boolean wasPayload = writingPayload;
        writingHeader = false;
        writingPayload =
                !wasPayload && (outgoing.kind() == MessageHeader.EAGER || outgoing.kind() == MessageHeader.PAYLOAD);
        if (writingPayload) {
            bindPayload(writing, message.memory(), outgoing);
            if (outgoing.kind() == MessageHeader.EAGER) {
                // Force a copy. A zero-copy send would not finish until the peer receives.
                writing.markOverwritten();
            }
            return;
        }
        toWrite.remove();
        if (wasPayload) {
            matching.finish(message);
        } else if (outgoing.kind() == MessageHeader.RTS) {
            awaitingCts.add(message.id, message.node);
        }
    }

    /** Reads up to the end of one message. Returns whether anything was read. */
    boolean read() {
        boolean any = false;
        while (receiving == null || receiving.claimOrWakeOwner()) {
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
        progressed |= any;
        return any;
    }

    /** Handles the header that was just read. Returns whether a payload follows. */
    private boolean startPayload() {
        incoming.requireValid();
        switch (incoming.kind()) {
            case MessageHeader.CTS -> toWrite.add(take(awaitingCts, incoming.id()));
            case MessageHeader.PAYLOAD -> receiving = take(awaitingPayload, incoming.id());
            default -> {
                Message receive = matching.match(peer, incoming);
                if (receive == null) {
                    UnexpectedMessage unexpected = matching.addUnexpected(this, incoming);
                    buffering = incoming.kind() == MessageHeader.EAGER ? unexpected : null;
                } else if (incoming.kind() == MessageHeader.EAGER) {
                    receiving = receive;
                } else {
                    sendCts(receive, incoming.id());
                }
            }
        }
        BoundMemory target = receiving != null ? receiving.memory() : buffering != null ? buffering.payload : null;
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
            matching.finish(receiving);
        } else if (buffering != null) {
            buffering.complete = true;
        }
        receiving = null;
        buffering = null;
    }

    private static void bindPayload(Transfer transfer, BoundMemory memory, MessageHeader header) {
        transfer.bind(memory, 0, header.bytes(), header.elementBytes());
        transfer.start(header.typeHash());
    }

    private static Message take(KeyedQueues<Message> messages, long id) {
        Message message = messages.first(id);
        if (message == null) {
            throw new WireException("A header names message " + id + ", which is not pending");
        }
        messages.remove(message.node);
        return message;
    }
}
