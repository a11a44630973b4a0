package dev.collectives.internal.engine.p2p;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.p2p.UnexpectedQueue.UnexpectedMessage;
import dev.collectives.internal.link.CellReceiver;
import dev.collectives.internal.link.CellSender;
import dev.collectives.internal.link.DeviceStages;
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
 * <p>A short message is eager: its payload follows its header, or is inline in it. A long message uses a rendezvous, so that it neither
 * blocks the stream nor has to be buffered. The sender writes only an RTS header with an id. Once a receive has matched
 * it, the receiver answers with a CTS of that id. The sender then writes a PAYLOAD header and the payload.
 */
final class PeerStream {

    /** So many polls take about as long as an answer does. */
    private static final int POLLS = 32;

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

    /** Holds the header that is being written and then the one that is being read. */
    private final BoundMemory headers = new BoundMemory();

    private final long outgoingAt = headers.bindNew(2L * MessageHeader.BYTES);
    private final long incomingAt = outgoingAt + MessageHeader.BYTES;

    private final boolean inlines;
    private final Transfer writing = new Transfer();
    private int outgoingKind;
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

    /** {@code inlines} says whether the peer understands a payload in a header. */
    PeerStream(int peer, MatchingEngine matching, RankChannels channels, boolean inlines) {
        this.inlines = inlines;
        this.peer = peer;
        this.matching = matching;
        this.channels = channels;
        inbound = channels.from(peer, GroupChannels.TrafficClass.POINT_TO_POINT);
        bindHeader(reading, incomingAt);
    }

    /** Sends a message if it fits one cell, and that can be written now. Returns whether it did. */
    boolean sendAtOnce(Message message) {
        CellSender cells = outbound == null || isWriting() || !isInline(message) ? null : outbound.cells();
        long cell = cells == null ? 0 : cells.freeCell();
        if (cell != 0) {
            writeHeader(cell, MessageHeader.INLINE, message);
            requireNonNull(cells).publishCell(MessageHeader.BYTES);
            progressed = true;
        }
        return cell != 0;
    }

    /** Receives the next message if that is inline, and is one that the receive takes. Returns whether it did. */
    boolean receiveAtOnce(Message receive, boolean mayPoll) {
        CellReceiver cells = receiving == null && buffering == null && reading.done() == 0 ? inbound.cells() : null;
        if (cells == null) {
            return false;
        }
        for (int poll = 0; mayPoll && poll < POLLS && !cells.hasMessage(); poll++) {
            Thread.onSpinWait();
        }
        long cell = cells.peekCell(MessageHeader.BYTES);
        if (cell == 0
                || !MessageHeader.isInline(cell)
                || !incoming.tryRead(cell)
                || !incoming.fits(receive)
                || (receive.tag() != incoming.tag()
                        && (receive.tag() != CollectiveTemplate.ANY_TAG || incoming.tag() < 0))) {
            return false;
        }
        if (incoming.bytes() > 0) {
            BoundMemory.copy(
                    BoundMemory.BY_ADDRESS, cell + MessageHeader.INLINE_OFFSET, receive.memory(), 0, incoming.bytes());
        }
        cells.consumeCell(MessageHeader.BYTES);
        receive.matched(peer, incoming.tag(), incoming.bytes());
        progressed = true;
        return true;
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
            any |= push(outbound);
            if (!writing.isFinished()) {
                break;
            }
            finishWrite(message);
        }
        progressed |= any;
        return any;
    }

    private boolean push(OutboundChannel channel) {
        DeviceStages stages = writing.stages();
        return stages == null ? channel.push(writing) : stages.advance(writing.length(), () -> channel.push(writing));
    }

    private boolean pull() {
        DeviceStages stages = reading.stages();
        return stages == null ? inbound.pull(reading) : stages.advance(reading.length(), () -> inbound.pull(reading));
    }

    private static void bindPayload(
            Transfer transfer, BoundMemory memory, long bytes, int elementBytes, boolean sends) {
        if (memory.isOnDevice() && bytes > 0) {
            DeviceStages stages = new DeviceStages(transfer).describe(bytes, sends);
            transfer.bind(sends ? stages.source(memory, 0) : stages.target(memory, 0), 0, bytes, elementBytes);
            stages.attach();
        } else {
            transfer.bind(memory, 0, bytes, elementBytes);
        }
    }

    private void startHeader(Message message) {
        int kind =
                !message.isSend() ? MessageHeader.CTS : message.id != 0 ? MessageHeader.PAYLOAD : kindOfSend(message);
        if (kind == MessageHeader.RTS) {
            message.id = ++lastId;
        }
        outgoingKind = kind;
        writeHeader(outgoingAt, kind, message);
        bindHeader(writing, outgoingAt);
        writingHeader = true;
    }

    private int kindOfSend(Message message) {
        if (message.form() == Message.Form.SYNCHRONOUS) {
            return MessageHeader.RTS;
        }
        return isInline(message)
                ? MessageHeader.INLINE
                : message.bytes() <= MessageHeader.EAGER_BYTES ? MessageHeader.EAGER : MessageHeader.RTS;
    }

    private boolean isInline(Message message) {
        return inlines && message.bytes() <= MessageHeader.INLINE_BYTES;
    }

    private static void writeHeader(long address, int kind, Message message) {
        if (kind == MessageHeader.INLINE && message.bytes() > 0) {
            BoundMemory.copy(
                    message.memory(),
                    0,
                    BoundMemory.BY_ADDRESS,
                    address + MessageHeader.INLINE_OFFSET,
                    message.bytes());
        }
        MessageHeader.write(address, kind, message);
    }

    private void finishWrite(Message message) {
        boolean wasPayload = writingPayload;
        writingHeader = false;
        writingPayload = !wasPayload && (outgoingKind == MessageHeader.EAGER || outgoingKind == MessageHeader.PAYLOAD);
        if (writingPayload) {
            bindPayload(
                    writing,
                    message.memory(),
                    message.bytes(),
                    (int) message.type().byteSize(),
                    true);
            writing.start(message.typeHash());
            if (outgoingKind == MessageHeader.EAGER) {
                // Force a copy. A zero-copy send would not finish until the peer receives.
                writing.markOverwritten();
            }
            return;
        }
        toWrite.remove();
        if (wasPayload || outgoingKind == MessageHeader.INLINE) {
            matching.finish(message);
        } else if (outgoingKind == MessageHeader.RTS) {
            awaitingCts.add(message.id, message.node);
        }
    }

    /** Reads up to the end of one message. Returns whether anything was read. */
    boolean read() {
        boolean any = false;
        if (receiving == null && buffering == null) {
            any = readHeader();
        }
        if (buffering != null || (receiving != null && receiving.claimOrWakeOwner())) {
            any |= readPayload();
        }
        progressed |= any;
        return any;
    }

    private boolean readHeader() {
        boolean any = inbound.pull(reading);
        if (reading.isFinished()) {
            incoming.read(incomingAt);
            if (!startPayload()) {
                bindHeader(reading, incomingAt);
            }
        }
        return any;
    }

    private boolean readPayload() {
        if (incoming.kind() == MessageHeader.INLINE) {
            if (incoming.bytes() > 0) {
                BoundMemory.copy(
                        BoundMemory.BY_ADDRESS,
                        incomingAt + MessageHeader.INLINE_OFFSET,
                        requireNonNull(payloadTarget()),
                        0,
                        incoming.bytes());
            }
        } else {
            boolean any = pull();
            if (!reading.isSettled()) {
                return any;
            }
        }
        finishPayload();
        bindHeader(reading, incomingAt);
        return true;
    }

    /** Handles the header that was just read. Returns whether it has a payload. */
    private boolean startPayload() {
        switch (incoming.kind()) {
            case MessageHeader.CTS -> toWrite.add(take(awaitingCts, incoming.id()));
            case MessageHeader.PAYLOAD -> receiving = take(awaitingPayload, incoming.id());
            default -> {
                Message receive = matching.match(peer, incoming);
                if (receive == null) {
                    UnexpectedMessage unexpected = matching.addUnexpected(this, incoming);
                    buffering = incoming.kind() == MessageHeader.RTS ? null : unexpected;
                } else if (incoming.kind() != MessageHeader.RTS) {
                    receiving = receive;
                } else {
                    sendCts(receive, incoming.id());
                }
            }
        }
        BoundMemory target = payloadTarget();
        if (target != null) {
            if (incoming.bytes() > target.bytes()) {
                throw new WireException("A payload is longer than its offer");
            }
            bindPayload(reading, target, incoming.bytes(), incoming.elementBytes(), false);
            reading.start(incoming.typeHash());
        }
        return target != null;
    }

    private @Nullable BoundMemory payloadTarget() {
        return receiving != null ? receiving.memory() : buffering != null ? buffering.payload : null;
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

    private static void bindHeader(Transfer transfer, long address) {
        transfer.bind(BoundMemory.BY_ADDRESS, address, MessageHeader.BYTES, Long.BYTES);
        transfer.start(0);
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
