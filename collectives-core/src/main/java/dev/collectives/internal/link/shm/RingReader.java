package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.CellReceiver;
import dev.collectives.internal.link.DeviceStages;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.AddressSpace;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The receiving end of a ring. It copies or reduces straight out of the ring, or out of the sender's shared buffer. */
public final class RingReader implements CellReceiver {
    /** A long message is read in steps, so that this rank's sends make progress between them. */
    private static final int MAX_BYTES_PER_PULL = 256 << 10;

    private final RingLayout ring;
    private final int peerId;
    private final MappingTable mappings;
    private final TrafficCounters traffic;
    private final Runnable release;
    private final Doorbell doorbell;

    // The memory in which cells name their data.
    private final long origin;
    private final long originBytes;

    private long consumed;
    /**
     * How many bytes of the current message have been delivered. A receive that is limited takes a message in parts.
     */
    private long delivered;

    private MappingTable.@Nullable Mapping mapping;

    /** Creates a reader that runs {@code release} when it closes, to detach the ring. */
    public RingReader(RingLayout ring, RingPeer peer, Runnable release) {
        this(ring, ring.data(), ring.dataBytes(), peer, release);
    }

    /** Creates the reader of a ring whose data lies anywhere in a range of memory. */
    RingReader(RingLayout ring, long origin, long originBytes, RingPeer peer, Runnable release) {
        this.origin = origin;
        this.originBytes = originBytes;
        traffic = peer.traffic();
        this.ring = ring;
        peerId = peer.id();
        mappings = peer.mappings();
        doorbell = new Doorbell(ring.receiverSleeps(), ring.senderSleeps(), peer.wake());
        this.release = release;
    }

    @Override
    public boolean pull(Transfer transfer) {
        long cell = ring.cell(consumed);
        long header = AddressSpace.getAcquire(cell + RingLayout.HEADER);
        if (!RingLayout.isHeaderOf(header, consumed)) {
            return false;
        }
        long signature = AddressSpace.get(cell);
        if (signature != transfer.signature()) {
            throw new SignatureMismatch(peerId, transfer, signature);
        }
        long body = cell + RingLayout.BODY;
        int length = RingLayout.length(header);
        return switch (RingLayout.protocol(header)) {
            case RingLayout.INLINE ->
                deliver(transfer, body + checkBounds(0, length, RingLayout.INLINE_BYTES), length, RingLayout.INLINE);
            case RingLayout.COPY, RingLayout.COPY_FOR_REPLY ->
                deliver(
                        transfer,
                        origin + checkBounds(AddressSpace.get(body), length, originBytes),
                        length,
                        RingLayout.protocol(header));
            default ->
                AddressSpace.get(body) == RingLayout.DEVICE_SLOT
                        ? copyOnDevice(
                                transfer, origin + checkBounds(AddressSpace.get(body + 8), IpcOffer.BYTES, originBytes))
                        : readZeroCopy(
                                transfer,
                                (int) AddressSpace.get(body),
                                AddressSpace.get(body + 8),
                                AddressSpace.get(body + 16));
        };
    }

    @Override
    public boolean hasMessage() {
        return RingLayout.isHeaderOf(AddressSpace.getAcquire(ring.cell(consumed) + RingLayout.HEADER), consumed);
    }

    @Override
    public long peekCell(int bytes) {
        long cell = ring.cell(consumed);
        boolean matches = AddressSpace.getAcquire(cell + RingLayout.HEADER)
                        == RingLayout.header(consumed, RingLayout.INLINE, bytes)
                && AddressSpace.get(cell) == bytes;
        return matches ? cell + RingLayout.BODY : 0;
    }

    @Override
    public void consumeCell(int bytes) {
        traffic.countReceived(LinkKind.SHARED_MEMORY, bytes);
        consume();
    }

    @Override
    public void setSleeping(boolean sleeping) {
        doorbell.setSleeping(sleeping);
    }

    private void consume() {
        AddressSpace.setRelease(ring.consumed(), ++consumed);
        doorbell.ring();
    }

    /** The ring is read by raw address, so a damaged cell must not lead to a read outside it. */
    private long checkBounds(long offset, int length, long room) {
        if (offset < 0 || offset > room - length) {
            throw new LinkFailure(peerId, "its ring is damaged");
        }
        return offset;
    }

    private boolean readZeroCopy(Transfer transfer, int slot, long remoteAddress, long length) {
        if (mapping == null) {
            mapping = mappings.acquire(slot);
        }
        if (mapping == null) {
            return refuse();
        }
        long address = mapping.translate(remoteAddress, length);
        if (address == 0) {
            throw new LinkFailure(peerId, "it freed a buffer that it had lent");
        }
        return deliver(transfer, address, length, RingLayout.ZERO_COPY);
    }

    private boolean copyOnDevice(Transfer transfer, long offerAddress) {
        DeviceStages stages = transfer.stages();
        if (stages == null || (mapping == null && !startCopy(transfer, stages, IpcOffer.read(offerAddress)))) {
            return refuse();
        }
        if (!stages.hasCopied()) {
            return false;
        }
        releaseMapping();
        requireUnset(ring.revoked(), "it gave up the call while its buffer was being read");
        traffic.countReceived(LinkKind.SHARED_MEMORY, transfer.length());
        transfer.advance(transfer.length());
        transfer.finish();
        consume();
        return true;
    }

    private boolean startCopy(Transfer transfer, DeviceStages stages, IpcOffer offer) {
        mapping = stages.run() == null ? null : mappings.acquire(offer, stages.targetQueues());
        if (mapping == null) {
            return false;
        }
        long source = mapping.translate(offer.address(), transfer.length());
        if (source == 0) {
            throw new LinkFailure(peerId, "it offers memory outside its allocation");
        }
        // A sender that has given up may have freed the allocation.
        requireUnset(ring.revoked(), "it gave up the call");
        stages.copyFrom(source);
        return true;
    }

    private boolean refuse() {
        AddressSpace.set(ring.refused(), consumed + 1);
        consume();
        return true;
    }

    private boolean deliver(Transfer transfer, long address, long length, int protocol) {
        int bytes =
                (int) transfer.fragmentLength(Math.min(length - delivered, transfer.writable()), MAX_BYTES_PER_PULL);
        if (bytes > 0) {
            if (protocol == RingLayout.COPY_FOR_REPLY) {
                deliverAndReply(transfer, address + delivered, bytes);
            } else {
                transfer.deliver(BoundMemory.BY_ADDRESS, address + delivered, bytes);
            }
            delivered += bytes;
            traffic.countReceived(LinkKind.SHARED_MEMORY, bytes);
        }
        if (delivered < length) {
            return bytes > 0;
        }
        if (protocol == RingLayout.ZERO_COPY) {
            releaseMapping();
            requireUnset(ring.revoked(), "it gave up the call while its buffer was being read");
        } else if (protocol != RingLayout.INLINE) {
            requireUnset(ring.reclaimed(), "it has given this rank up");
        }
        delivered = 0;
        consume();
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return true;
    }

    private void deliverAndReply(Transfer transfer, long address, int bytes) {
        Transfer reply = transfer.reply();
        if (reply == null) {
            throw new LinkFailure(peerId, "it expects a reply that this rank's plan does not give");
        }
        transfer.deliverAndReply(address, bytes);
        traffic.countSent(LinkKind.SHARED_MEMORY, Protocol.COPY, bytes);
        reply.advance(bytes);
        if (reply.remaining() == 0) {
            reply.finish();
        }
    }

    /** A sender that has set this word may have changed the data during the read. The fence orders the read before this check. */
    private void requireUnset(long word, String reason) {
        VarHandle.loadLoadFence();
        if (AddressSpace.getAcquire(word) != 0) {
            throw new LinkFailure(peerId, reason);
        }
    }

    @Override
    public void close() {
        releaseMapping();
        AddressSpace.setRelease(ring.detached(), 1);
        release.run();
    }

    private void releaseMapping() {
        if (mapping != null) {
            mapping.release();
            mapping = null;
        }
    }
}
