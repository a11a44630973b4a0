package dev.collectives.internal.link.shm;

import dev.collectives.internal.memory.GpuQueues;
import dev.collectives.internal.view.Allocation;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which of this rank's shared buffers one peer has mapped, and which of that peer's buffers this rank has
 * mapped.
 */
public interface MappingTable {
    int NOT_ATTACHED = -1;

    /** Maps nothing. A rank's channel to itself uses it. */
    MappingTable NONE = new MappingTable() {
        @Override
        public int slotOf(Allocation own) {
            return NOT_ATTACHED;
        }

        @Override
        public void refused(Allocation own) {
            throw new IllegalStateException("No buffer was sent by zero copy");
        }

        @Override
        public @Nullable Mapping acquire(int slot) {
            return null;
        }
    };

    /** A mapping of a peer's buffer. It stays valid until it is released, unless the owner frees the buffer first. */
    interface Mapping {
        /**
         * Returns the local address of a range that is given by its address in the owner, or 0 if the range is not
         * mapped.
         */
        long translate(long address, long bytes);

        void release();
    }

    /**
     * Returns the slot by which the peer knows a buffer of this rank, or {@link #NOT_ATTACHED}. In that case it may ask
     * the peer to attach the buffer for later sends.
     */
    int slotOf(Allocation own);

    /** Notes that the peer no longer has a buffer of this rank attached. */
    void refused(Allocation own);

    /** Returns the mapping of the peer's buffer in a slot, or null if that buffer is not attached. */
    @Nullable
    Mapping acquire(int slot);

    /** Returns whether the peer understands an {@link IpcOffer}. */
    default boolean opensDeviceMemory() {
        return false;
    }

    /** Returns the mapping of the peer's device memory for copies by these queues, or null if it cannot be opened. */
    default @Nullable Mapping acquire(IpcOffer offer, GpuQueues queues) {
        return null;
    }
}
