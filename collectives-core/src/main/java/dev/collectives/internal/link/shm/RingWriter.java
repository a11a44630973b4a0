package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.view.AddressSpace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sending end of a ring. It tracks the free cells and data, which its protocols fill. */
public final class RingWriter implements Sender {
    public static final List<SendProtocol<RingWriter>> PROTOCOLS =
            List.of(new Inline(), new BufferedCopy(), new ZeroCopy());

    final RingLayout ring;
    final MappingTable mappings;
    final TrafficCounters traffic;

    /** Whether the last message is a zero-copy message that the receiver has not yet acknowledged. */
    boolean zeroCopyInFlight;

    private final ProtocolSelector<RingWriter> selector;
    private final Runnable release;

    /** For each cell, the value that {@link #written} had before its message. */
    private final long[] writtenBefore;

    private long produced;

    /**
     * The receiver's count when it was last read. Reading it costs a cache miss, so it is read only when the ring seems
     * full.
     */
    private long consumed;

    /** The total bytes of the data area that were ever used, including the gaps that wrapping around leaves. */
    private long written;

    private int position;

    /** Null if the ring has memory of its own. */
    private RingPool.@Nullable Slot slot;

    // Where fragments go for now, and the address from which cells count their offsets.
    private long data;
    private int dataBytes;
    private long origin;

    /** Creates a writer that runs {@code release} when it closes, to free the ring. */
    public RingWriter(
            RingLayout ring,
            ProtocolSelector<RingWriter> selector,
            MappingTable mappings,
            TrafficCounters traffic,
            Runnable release) {
        this.ring = ring;
        this.selector = selector;
        this.mappings = mappings;
        this.traffic = traffic;
        this.release = release;
        writtenBefore = new long[ring.cells()];
        data = ring.data();
        origin = data;
        dataBytes = ring.dataBytes();
    }

    /** Creates the writer of a ring in a pool. */
    RingWriter(
            RingPool.Slot slot, ProtocolSelector<RingWriter> selector, MappingTable mappings, TrafficCounters traffic) {
        this(slot.ring, selector, mappings, traffic, slot::retire);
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
        release.run();
    }

    @Override
    public boolean holdsUserMemory() {
        return zeroCopyInFlight;
    }

    boolean hasFreeCell() {
        return produced - consumed < ring.cells() || refresh();
    }

    boolean isDrained() {
        refresh();
        return consumed == produced;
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
        int padded = (bytes + RingLayout.CACHE_LINE - 1) & -RingLayout.CACHE_LINE;
        int start = position + padded > dataBytes ? 0 : position;
        int taken = start == position ? padded : dataBytes - position + padded;
        if (!hasRoom(taken) && !(refresh() && hasRoom(taken))) {
            return false;
        }
        transfer.copyTo(data + start, bytes);
        AddressSpace.set(body(), data + start - origin);
        publish(transfer, RingLayout.COPY, bytes, taken);
        position = start + padded;
        traffic.countSent(LinkKind.SHARED_MEMORY, Protocol.COPY, bytes);
        return true;
    }

    void publish(Transfer transfer, int protocol, long length, int dataTaken) {
        long cell = ring.cell(produced);
        AddressSpace.set(cell, transfer.signature());
        AddressSpace.setRelease(cell + RingLayout.HEADER, RingLayout.header(produced, protocol, length));
        writtenBefore[(int) produced & (writtenBefore.length - 1)] = written;
        written += dataTaken;
        produced++;
    }

    private boolean hasRoom(int bytes) {
        return consumed == produced
                || written + bytes - writtenBefore[(int) consumed & (writtenBefore.length - 1)] <= dataBytes;
    }

    private boolean refresh() {
        long before = consumed;
        consumed = AddressSpace.getAcquire(ring.consumed());
        return consumed != before;
    }
}
