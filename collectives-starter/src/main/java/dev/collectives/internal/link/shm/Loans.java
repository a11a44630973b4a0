package dev.collectives.internal.link.shm;

import dev.collectives.internal.view.Allocation;

/** The shared buffers that this rank and one peer can read of each other. */
public interface Loans {
    int NOT_ATTACHED = -1;

    /** None, as between a rank and itself. */
    Loans NONE = new Loans() {
        @Override
        public int slotOf(Allocation own) {
            return NOT_ATTACHED;
        }

        @Override
        public long borrow(int slot, long address, long bytes) {
            return 0;
        }
    };

    /** The slot by which the peer knows a buffer of ours. If it does not yet, it is asked to attach it for next time. */
    int slotOf(Allocation own);

    /** Where a range of the peer's buffer, given by the peer's own address, is mapped here; 0 if it is not. */
    long borrow(int slot, long address, long bytes);
}
