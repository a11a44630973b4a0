package dev.collectives.internal.link.shm;

import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.SignatureMismatch;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.view.AddressSpace;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The receiving end of a ring. It copies or reduces straight out of the ring, or out of the sender's shared buffer. */
public final class RingReader implements Receiver {
    /** A long message is read in steps, so that this rank's sends make progress between them. */
    private static final int STEP = 256 << 10;

    private final Ring ring;
    private final int peerId;
    private final Loans loans;
    private final Traffic traffic;
    private final Runnable release;

    private long consumed;
    /**
     * How many bytes of the current message have been delivered. A receive that is limited takes a message in parts.
     */
    private long taken;

    private Loans.@Nullable Loan loan;

    /** Creates a reader that runs {@code release} when it closes, to detach the ring. */
    public RingReader(Ring ring, int peerId, Loans loans, Traffic traffic, Runnable release) {
        this.traffic = traffic;
        this.ring = ring;
        this.peerId = peerId;
        this.loans = loans;
        this.release = release;
    }

    @Override
    public boolean pull(Transfer transfer) {
        long cell = ring.cell(consumed);
        long header = AddressSpace.getAcquire(cell + Ring.HEADER);
        if (!Ring.announces(header, consumed)) {
            return false;
        }
        long signature = AddressSpace.get(cell);
        if (signature != transfer.signature()) {
            throw new SignatureMismatch(peerId, transfer, signature);
        }
        long body = cell + Ring.BODY;
        int length = Ring.length(header);
        return switch (Ring.protocol(header)) {
            case Ring.INLINE -> take(transfer, body + within(0, length, Ring.INLINE_BYTES), length, false);
            case Ring.COPY ->
                take(transfer, ring.data() + within(AddressSpace.get(body), length, ring.dataBytes()), length, false);
            default ->
                borrow(transfer, (int) AddressSpace.get(body), AddressSpace.get(body + 8), AddressSpace.get(body + 16));
        };
    }

    /** The ring is read by raw address, so a damaged cell must not lead to a read outside it. */
    private long within(long offset, int length, int room) {
        if (offset < 0 || offset > room - length) {
            throw new LinkFailure(peerId, "its ring is damaged");
        }
        return offset;
    }

    private boolean borrow(Transfer transfer, int slot, long remoteAddress, long length) {
        if (loan == null) {
            loan = loans.borrow(slot);
        }
        if (loan == null) {
            AddressSpace.set(ring.refused(), consumed + 1);
            AddressSpace.setRelease(ring.consumed(), ++consumed);
            return true;
        }
        long address = loan.map(remoteAddress, length);
        if (address == 0) {
            throw new LinkFailure(peerId, "it freed a buffer that it had lent");
        }
        return take(transfer, address, length, true);
    }

    private boolean take(Transfer transfer, long address, long length, boolean lent) {
        int bytes = (int) transfer.fragment(Math.min(length - taken, transfer.writable()), STEP);
        if (bytes > 0) {
            transfer.deliver(Memory.BY_ADDRESS, address + taken, bytes);
            taken += bytes;
            traffic.countReceived(true, bytes);
        }
        if (taken < length) {
            return bytes > 0;
        }
        if (lent) {
            giveBack();
            requireNotRevoked();
        }
        taken = 0;
        AddressSpace.setRelease(ring.consumed(), ++consumed);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return true;
    }

    /**
     * A sender that has closed may have changed its buffer during the read. The fence orders the read before this
     * check.
     */
    private void requireNotRevoked() {
        VarHandle.loadLoadFence();
        if (AddressSpace.getAcquire(ring.revoked()) != 0) {
            throw new LinkFailure(peerId, "it gave up the call while its buffer was being read");
        }
    }

    @Override
    public void close() {
        giveBack();
        release.run();
    }

    private void giveBack() {
        if (loan != null) {
            loan.giveBack();
            loan = null;
        }
    }
}
