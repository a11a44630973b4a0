package dev.collectives.internal.link.shm;

import dev.collectives.internal.view.Allocation;
import org.jspecify.annotations.Nullable;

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
        public void refused(Allocation own) {
            throw new IllegalStateException("Nothing was lent");
        }

        @Override
        public @Nullable Loan borrow(int slot) {
            return null;
        }
    };

    /** A peer's buffer, which stays mapped until it is given back, unless its owner takes it away. */
    interface Loan {
        /** Where a range, given by the owner's address, is mapped here; 0 if it is not. */
        long map(long address, long bytes);

        void giveBack();
    }

    /** The slot by which the peer knows a buffer of ours. If it does not yet, it may be asked to attach it for next time. */
    int slotOf(Allocation own);

    /** The peer no longer has a buffer of ours attached. */
    void refused(Allocation own);

    /** Null if the peer's buffer is not attached. */
    @Nullable
    Loan borrow(int slot);
}
