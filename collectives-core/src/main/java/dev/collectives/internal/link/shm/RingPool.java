package dev.collectives.internal.link.shm;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.ControlMessage.PoolPlace;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one segment of shared memory that holds all of a rank's outgoing rings. So a rank has one mapping for each peer,
 * however many groups there are.
 *
 * <p>A ring has only a little room for data of its own. When it needs more, it borrows a large <i>data area</i>, and
 * keeps that until another ring needs it and it holds no unread message. If every area holds some, a ring makes do with
 * its own room. So a group whose receivers have stalled never blocks another. Cells name their data by its offset in the
 * pool, so cells of several rings can name the same data.
 *
 * <pre>
 * | data areas: a quarter | rings, each with its own room for data |
 * </pre>
 */
final class RingPool {
    private static final int OWN_DATA_BYTES = 4096;

    /** A ring takes another's area rather than fresh memory once there are this many, and one for each peer. */
    private static final int MIN_AREAS_BEFORE_REUSE = 8;

    private static final int RETIRED_CHECKS = 4;
    private static final int PAGE_BYTES = 4096;

    private final long address;
    private final long bytes;
    private final int cells;
    private final int areaBytes;
    private final int maxAreas;
    private final Set<LinkPeer> peers = new HashSet<>();

    /** The ring that has each area, or null. */
    private final List<@Nullable Slot> borrowers = new ArrayList<>();

    private final Deque<Slot> free = new ArrayDeque<>();

    /** The rings that this rank has closed, and their receivers perhaps not. */
    private final Queue<Slot> retired = new ArrayDeque<>();

    private long unusedFrom;
    private int nextToCheck;

    /** A ring's place in the pool. */
    final class Slot {
        final RingLayout ring;
        private long ownData;
        private int ownDataBytes = OWN_DATA_BYTES;
        private int area = -1;
        private boolean isRetired;
        private @Nullable LinkPeer receiver;
        private @Nullable RingWriter writer;

        private Slot(RingLayout ring) {
            this.ring = ring;
            ownData = ring.data();
        }

        PoolPlace place() {
            return new PoolPlace(bytes, ring.address() - address);
        }

        /** Returns the address from which cells count the offset of their data. */
        long origin() {
            return address;
        }

        void connect(RingWriter sender) {
            writer = sender;
            sender.useData(ownData, ownDataBytes);
        }

        boolean hasArea() {
            return area >= 0;
        }

        /** Moves the writer to a data area if one can be had. Otherwise it makes sure of room for one element. */
        void enlarge(int elementBytes) {
            area = findArea();
            if (area >= 0) {
                borrowers.set(area, this);
                requireNonNull(writer).useData(address + (long) area * areaBytes, areaBytes);
            } else if (elementBytes > ownDataBytes) {
                ownData = carve(elementBytes);
                ownDataBytes = Math.ceilDiv(elementBytes, RingLayout.CACHE_LINE) * RingLayout.CACHE_LINE;
                requireNonNull(writer).useData(ownData, ownDataBytes);
            }
        }

        /** Gives the ring back. It is reused only when its receiver can no longer touch it. */
        void retire() {
            if (!isRetired) {
                retired.add(this);
                isRetired = true;
            }
        }

        /** Gives back a ring that no receiver has. */
        void release() {
            returnArea();
            receiver = null;
            writer = null;
            free.push(this);
        }

        private boolean isAbandoned() {
            return AddressSpace.getAcquire(ring.detached()) != 0
                    || requireNonNull(receiver).hasExited();
        }

        /** Returns whether a writer's receiver accepts no more data. If it is gone but may be only paused, this sees to that. */
        @SuppressWarnings("ReferenceEquality")
        boolean readsNoMore(RingWriter sender) {
            return writer != sender || isAbandoned() || tryReclaim();
        }

        /** A notice makes a lost receiver refuse what it reads. The fence orders that before any new data. */
        private boolean tryReclaim() {
            boolean gone = requireNonNull(receiver).isGone();
            if (gone) {
                AddressSpace.setRelease(ring.reclaimed(), 1);
                VarHandle.fullFence();
            }
            return gone;
        }

        /** A lost receiver may be only paused. So if it has been asked to write a reply, the area stays its own. */
        private boolean tryReturnArea() {
            RingWriter sender = requireNonNull(writer);
            if (sender.isShared() || sender.collectsReplies()) {
                return false;
            }
            if (!sender.isDrained() && !isAbandoned() && (sender.awaitsReplies() || !tryReclaim())) {
                return false;
            }
            returnArea();
            return true;
        }

        private void returnArea() {
            if (area >= 0) {
                borrowers.set(area, null);
                area = -1;
                requireNonNull(writer).useData(ownData, ownDataBytes);
            }
        }
    }

    RingPool(long address, long bytes, Tuning tuning) {
        this.address = address;
        this.bytes = bytes;
        cells = tuning.ringCells();
        areaBytes = tuning.ringBytes();
        maxAreas = (int) (bytes / 4 / areaBytes);
        unusedFrom = Math.ceilDiv((long) maxAreas * areaBytes, PAGE_BYTES) * PAGE_BYTES;
    }

    /** Returns an empty ring, or throws {@link IllegalStateException} if the pool is full. */
    Slot take(LinkPeer receiver) {
        long slotBytes = RingLayout.bytesFor(cells, OWN_DATA_BYTES);
        releaseRetired(free.isEmpty() && unusedFrom + slotBytes > bytes ? retired.size() : RETIRED_CHECKS);
        Slot slot = free.isEmpty() ? new Slot(new RingLayout(carve(slotBytes), cells, OWN_DATA_BYTES)) : free.pop();
        slot.ring.cleared();
        slot.receiver = receiver;
        slot.isRetired = false;
        peers.add(receiver);
        return slot;
    }

    void gone(LinkPeer peer) {
        peers.remove(peer);
    }

    private void releaseRetired(int checks) {
        for (int left = Math.min(checks, retired.size()); left > 0; left--) {
            Slot slot = retired.remove();
            if (slot.isAbandoned() && (slot.writer == null || !slot.writer.isShared())) {
                slot.release();
            } else {
                retired.add(slot);
            }
        }
    }

    /** Returns the index of a free area, or -1. */
    private int findArea() {
        int area = borrowers.indexOf(null);
        if (area < 0 && borrowers.size() >= Math.min(maxAreas, Math.max(MIN_AREAS_BEFORE_REUSE, peers.size()))) {
            area = takeBackArea();
        }
        if (area < 0 && borrowers.size() < maxAreas) {
            area = borrowers.size();
            borrowers.add(null);
        }
        return area;
    }

    private int takeBackArea() {
        for (int checked = 0; checked < borrowers.size(); checked++) {
            int area = nextToCheck;
            nextToCheck = (area + 1) % borrowers.size();
            if (requireNonNull(borrowers.get(area)).tryReturnArea()) {
                return area;
            }
        }
        return -1;
    }

    /** Pieces are two cache lines apart, because processors fetch lines in pairs. */
    private long carve(long length) {
        if (unusedFrom + length > bytes) {
            throw new IllegalStateException(
                    "This rank's channels need more than the %d MB of shared memory that collectives.limits.shared-memory allows. Close some groups, or raise it"
                            .formatted(bytes >> 20));
        }
        long start = address + unusedFrom;
        unusedFrom += (length + 2 * RingLayout.CACHE_LINE - 1) & -2 * RingLayout.CACHE_LINE;
        return start;
    }
}
