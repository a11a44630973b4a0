package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.CellSender;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.SharingSender;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.view.AddressSpace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sending end of a ring. It tracks the free cells and data, which its protocols fill. */
public final class RingWriter implements SharingSender, CellSender {
    public static final List<SendProtocol<RingWriter>> PROTOCOLS =
            List.of(new Inline(), new BufferedCopy(), new ZeroCopy(), new RingPipeline(), new Ipc());

    final RingLayout ring;
    final MappingTable mappings;
    final TrafficCounters traffic;

    /** Whether the last message is a zero-copy message that the receiver has not yet acknowledged. */
    boolean zeroCopyInFlight;

    private final ProtocolSelector<RingWriter> selector;
    private final Runnable release;
    private final Doorbell doorbell;

    /** For each cell, the value that {@link #written} had before its message. */
    private final long[] writtenBefore;

    private long produced;

    /**
     * How many messages have given their cell and their data back. Finding out costs a cache miss, so it is done only when the
     * ring seems full.
     */
    private long freed;

    // These hold data back after the receiver has consumed its cell. Most rings need neither.
    private @Nullable Replies replies;
    private @Nullable Sharers sharers;

    private boolean closed;

    /** The total bytes of the data area that were ever used, including the gaps that wrapping around leaves. */
    private long written;

    private int position;

    // The latest fragment.
    private long lastAddress;
    private int lastBytes;
    private int lastTaken;

    /** Null if the ring has memory of its own. */
    private RingPool.@Nullable Slot slot;

    // Where fragments go for now, and the address from which cells count their offsets.
    private long data;
    private int dataBytes;
    private long origin;

    /** Creates a writer that runs {@code release} when it closes, to free the ring. */
    public RingWriter(RingLayout ring, ProtocolSelector<RingWriter> selector, RingPeer peer, Runnable release) {
        this.ring = ring;
        this.selector = selector;
        mappings = peer.mappings();
        traffic = peer.traffic();
        doorbell = new Doorbell(ring.senderSleeps(), ring.receiverSleeps(), peer.wake());
        this.release = release;
        writtenBefore = new long[ring.cells()];
        data = ring.data();
        origin = data;
        dataBytes = ring.dataBytes();
    }

    /** Creates the writer of a ring in a pool. */
    RingWriter(RingPool.Slot slot, ProtocolSelector<RingWriter> selector, RingPeer peer) {
        this(slot.ring, selector, peer, slot::retire);
        this.slot = slot;
        origin = slot.origin();
        slot.connect(this);
    }

    /** Puts later fragments elsewhere. Unread ones still count as taking room there, which is on the safe side. */
    void useData(long address, int bytes) {
        data = address;
        dataBytes = bytes;
        position = 0;
    }

    @Override
    public boolean push(Transfer transfer) {
        return selector.progress(this, transfer);
    }

    @Override
    public void close() {
        selector.abort(this);
        zeroCopyInFlight = false;
        closed = true;
        release.run();
    }

    @Override
    public boolean holdsUserMemory() {
        return zeroCopyInFlight;
    }

    @Override
    public void setSleeping(boolean sleeping) {
        doorbell.setSleeping(sleeping);
    }

    @Override
    public boolean shares(Transfer transfer) {
        return slot != null
                && transfer.reply() == null
                && selector.protocolOf(transfer).name() == Protocol.COPY;
    }

    @Override
    public boolean canRepeat() {
        return hasFreeCell();
    }

    @Override
    public void repeat(SharingSender first, Transfer transfer) {
        RingWriter owner = (RingWriter) first;
        if (owner.sharers == null) {
            owner.sharers = new Sharers(owner.ring.cells());
        }
        owner.sharers.add(owner.produced - 1, this, produced);
        AddressSpace.set(body(), owner.lastAddress - origin);
        publish(transfer.signature(), RingLayout.COPY, owner.lastBytes, 0);
        traffic.countSent(LinkKind.SHARED_MEMORY, Protocol.COPY, owner.lastBytes);
        transfer.advance(owner.lastBytes);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
    }

    @Override
    public long freeCell() {
        return hasFreeCell() ? body() : 0;
    }

    @Override
    public void publishCell(int bytes) {
        publish(bytes, RingLayout.INLINE, bytes, 0);
        traffic.countSent(LinkKind.SHARED_MEMORY, Protocol.INLINE, bytes);
    }

    int maxFragmentBytes() {
        return selector.tuning().ringFragment();
    }

    boolean hasFreeCell() {
        return produced - freed < ring.cells() || refresh();
    }

    /** Returns how many messages the receiver has consumed. */
    long readCount() {
        return AddressSpace.getAcquire(ring.consumed());
    }

    /** Returns whether the receiver has consumed every message. */
    boolean isDrained() {
        return readCount() == produced;
    }

    /** Returns whether the receiver accepts no more data. */
    boolean readsNoMore() {
        return slot != null && slot.readsNoMore(this);
    }

    /** Returns whether the receiver of another ring may still read this ring's data. */
    boolean isShared() {
        return sharers != null && sharers.firstInUse(freed, produced) < produced;
    }

    /** Returns whether the data holds replies that this end will collect. */
    boolean collectsReplies() {
        return !closed && awaitsReplies();
    }

    /** Returns whether the receiver has been asked to write to the data, and may not have done so yet. */
    boolean awaitsReplies() {
        return replies != null && !replies.isEmpty();
    }

    /** Delivers the oldest reply that has come, and returns whether there was one. */
    boolean collect(Transfer reply) {
        if (replies == null || replies.firstInUse() >= readCount()) {
            return false;
        }
        traffic.countReceived(LinkKind.SHARED_MEMORY, replies.collect(reply));
        return true;
    }

    /**
     * Returns whether the receiver refused the last message. The answer is valid only once the ring {@link #isDrained}.
     */
    boolean lastWasRefused() {
        return AddressSpace.get(ring.refused()) == produced;
    }

    /** Returns the payload address of the next free cell. */
    long body() {
        return ring.cell(produced) + RingLayout.BODY;
    }

    /** Copies the transfer's next fragment into the ring and publishes it. Returns false if the ring has no room. */
    boolean copyFragment(Transfer transfer, int fragmentBytes) {
        int bytes = (int) transfer.fragmentLength(transfer.remaining(), fragmentBytes);
        if (bytes <= dataBytes && copy(transfer, bytes)) {
            return true;
        }
        if (slot == null || slot.hasArea()) {
            return false;
        }
        slot.enlarge((int) transfer.fragmentLength(transfer.remaining(), 1));
        // Halves let the receiver read one fragment while the next is written.
        return copy(transfer, slot.hasArea() ? bytes : (int) transfer.fragmentLength(bytes, dataBytes / 2));
    }

    private boolean copy(Transfer transfer, int bytes) {
        if (reserve(bytes) == 0) {
            return false;
        }
        transfer.copyTo(lastAddress, bytes);
        boolean hasReply = transfer.reply() != null;
        if (hasReply) {
            if (replies == null) {
                replies = new Replies(ring.cells());
            }
            replies.expect(produced, lastAddress, bytes);
        }
        publishReserved(transfer.signature(), hasReply ? RingLayout.COPY_FOR_REPLY : RingLayout.COPY, bytes, body());
        traffic.countSent(LinkKind.SHARED_MEMORY, transfer.stages() == null ? Protocol.COPY : Protocol.PIPELINE, bytes);
        return true;
    }

    /** Returns the address of room in the data for the next message, or 0 if there is none. */
    long reserve(int bytes) {
        int padded = (bytes + RingLayout.CACHE_LINE - 1) & -RingLayout.CACHE_LINE;
        int start = position + padded > dataBytes ? 0 : position;
        int taken = start == position ? padded : dataBytes - position + padded;
        if (!hasRoom(taken) && !(refresh() && hasRoom(taken))) {
            return 0;
        }
        lastAddress = data + start;
        lastBytes = bytes;
        lastTaken = taken;
        position = start + padded;
        return lastAddress;
    }

    /** Publishes the message for which room was reserved. The room's offset goes to the given word of its cell. */
    void publishReserved(long signature, int protocol, long length, long offsetWord) {
        AddressSpace.set(offsetWord, lastAddress - origin);
        publish(signature, protocol, length, lastTaken);
    }

    void publish(long signature, int protocol, long length, int dataTaken) {
        long cell = ring.cell(produced);
        AddressSpace.set(cell, signature);
        AddressSpace.setRelease(cell + RingLayout.HEADER, RingLayout.header(produced, protocol, length));
        writtenBefore[(int) produced & (writtenBefore.length - 1)] = written;
        written += dataTaken;
        produced++;
        doorbell.ring();
    }

    private boolean hasRoom(int bytes) {
        return freed == produced
                || written + bytes - writtenBefore[(int) freed & (writtenBefore.length - 1)] <= dataBytes;
    }

    private boolean refresh() {
        long before = freed;
        long unused = replies == null ? readCount() : Math.min(readCount(), replies.firstInUse());
        freed = sharers == null ? unused : sharers.firstInUse(freed, unused);
        return freed != before;
    }
}
