package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.Allocation;
import java.lang.invoke.VarHandle;

/** Sends through a {@link Ring}, one fragment for each push, so that receives go on in between. */
public final class RingWriter implements Sender {
    private final Ring ring;
    private final Tuning tuning;
    private final Loans loans;
    private final Traffic traffic;
    private final Runnable release;
    /** For each cell, what {@link #written} was before it. */
    private final long[] writtenBefore;

    private long produced;
    /** The receiver's count when it was last read. Reading it costs a cache miss, so that waits until the ring seems full. */
    private long consumed;
    /** Bytes of data ever used, gaps at the end included. */
    private long written;

    private int position;
    private boolean lent;

    /** {@code release} frees the ring on closing. */
    public RingWriter(Ring ring, Tuning tuning, Loans loans, Traffic traffic, Runnable release) {
        this.ring = ring;
        this.tuning = tuning;
        this.loans = loans;
        this.traffic = traffic;
        this.release = release;
        writtenBefore = new long[ring.cells()];
    }

    @Override
    public boolean push(Transfer transfer) {
        if (lent) {
            return takeBack(transfer);
        }
        if (produced - consumed == ring.cells() && !refresh()) {
            return false;
        }
        long bytes = transfer.remaining();
        if (bytes > Ring.INLINE_BYTES) {
            return lend(transfer) || copy(transfer);
        }
        if (bytes > 0) {
            transfer.copyTo(ring.cell(produced) + Ring.BODY, bytes);
        }
        publish(transfer, Ring.INLINE, bytes, 0);
        traffic.count(Protocol.INLINE, bytes);
        transfer.finish();
        return true;
    }

    private boolean copy(Transfer transfer) {
        int bytes = (int) transfer.fragment(transfer.remaining(), tuning.ringFragment());
        int padded = (bytes + Ring.CACHE_LINE - 1) & -Ring.CACHE_LINE;
        int start = position + padded > ring.dataBytes() ? 0 : position;
        int taken = start == position ? padded : ring.dataBytes() - position + padded;
        if (!hasRoom(taken) && !(refresh() && hasRoom(taken))) {
            return false;
        }
        transfer.copyTo(ring.data() + start, bytes);
        AddressSpace.set(ring.cell(produced) + Ring.BODY, start);
        publish(transfer, Ring.COPY, bytes, taken);
        position = start + padded;
        traffic.count(Protocol.COPY, bytes);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return true;
    }

    private boolean lend(Transfer transfer) {
        Allocation allocation = transfer.memory().allocation();
        if (allocation == null || transfer.remaining() < tuning.lendFrom() || !transfer.isExposable()) {
            return false;
        }
        int slot = loans.slotOf(allocation);
        if (slot == Loans.NOT_ATTACHED) {
            return false;
        }
        long body = ring.cell(produced) + Ring.BODY;
        AddressSpace.set(body, slot);
        AddressSpace.set(body + 8, transfer.address() + transfer.done());
        AddressSpace.set(body + 16, transfer.remaining());
        publish(transfer, Ring.LEND, 0, 0);
        traffic.count(Protocol.LEND, transfer.remaining());
        lent = true;
        return true;
    }

    private boolean takeBack(Transfer transfer) {
        refresh();
        if (consumed < produced) {
            return false;
        }
        lent = false;
        transfer.advance(transfer.remaining());
        transfer.finish();
        return true;
    }

    private void publish(Transfer transfer, int protocol, long length, int dataTaken) {
        long cell = ring.cell(produced);
        AddressSpace.set(cell, transfer.signature());
        AddressSpace.setRelease(cell + Ring.HEADER, Ring.header(produced, protocol, length));
        writtenBefore[(int) produced & (writtenBefore.length - 1)] = written;
        written += dataTaken;
        produced++;
    }

    private boolean hasRoom(int bytes) {
        return consumed == produced
                || written + bytes - writtenBefore[(int) consumed & (writtenBefore.length - 1)] <= ring.dataBytes();
    }

    private boolean refresh() {
        long before = consumed;
        consumed = AddressSpace.getAcquire(ring.consumed());
        return consumed != before;
    }

    @Override
    public void close() {
        // The fence puts this before any write of the user's to a buffer that is still lent.
        AddressSpace.setRelease(ring.revoked(), 1);
        VarHandle.fullFence();
        release.run();
    }
}
