package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.link.shm.Loans;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.wire.ControlMessage.Attach;
import dev.collectives.internal.wire.ControlMessage.Attached;
import dev.collectives.internal.wire.ControlMessage.Detach;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This rank's shared buffers, and its attachments to its peers'. A buffer is copied until the peer has said that it is
 * attached, so a failure to attach costs only speed.
 */
final class SharedMemory {
    private final ReentrantLock lock;
    private final @Nullable Network network;
    private final boolean enabled;
    private final Map<Integer, Region> regions = new HashMap<>();
    private final BitSet slots = new BitSet();
    private final Map<Peer, PeerLoans> loans = new HashMap<>();

    SharedMemory(ReentrantLock lock, @Nullable Network network, boolean enabled) {
        this.lock = lock;
        this.network = network;
        this.enabled = enabled;
    }

    boolean isEnabled() {
        return enabled;
    }

    SharedBuffer allocate(DataType type, long bytes) {
        UcxMemory memory;
        try {
            memory = network == null ? null : network.worker().allocate(bytes);
        } catch (UcxException e) {
            throw new OutOfMemoryError(e.getMessage());
        }
        Region region = new Region(this, slots.nextClearBit(0), memory, bytes);
        slots.set(region.slot);
        regions.put(region.slot, region);
        return Buffers.shared(type, region.segment, region);
    }

    void close(Region region) {
        lock.lock();
        try {
            if (region.isOpen()) {
                region.invalidate();
                region.asked.stream()
                        .forEach(peer -> requireNonNull(network).peer(peer).send(new Detach(region.slot)));
                freeIfUnused(region);
            }
        } finally {
            lock.unlock();
        }
    }

    void closeAll() {
        List.copyOf(regions.values()).forEach(this::close);
    }

    Loans loansWith(Peer peer) {
        return loans.computeIfAbsent(peer, PeerLoans::new);
    }

    void attach(Peer owner, Attach request) {
        owner.send(new Attached(
                request.slot(), loans.computeIfAbsent(owner, PeerLoans::new).attach(request)));
    }

    void detach(Peer owner, Detach request) {
        loans.computeIfAbsent(owner, PeerLoans::new).detach(request.slot());
    }

    void attached(Peer peer, Attached answer) {
        Region region = regions.get(answer.slot());
        if (region != null) {
            region.unanswered.clear(peer.id());
            region.attached.set(peer.id(), answer.succeeded());
            freeIfUnused(region);
        }
    }

    void gone(Peer peer) {
        List.copyOf(regions.keySet()).forEach(slot -> attached(peer, new Attached(slot, false)));
        loans.computeIfAbsent(peer, PeerLoans::new).detachAll();
    }

    /** The memory and its slot stay while a peer may be about to attach them. */
    private void freeIfUnused(Region region) {
        if (!region.isOpen() && region.unanswered.isEmpty()) {
            regions.remove(region.slot);
            slots.clear(region.slot);
            if (region.memory != null) {
                region.memory.close();
            }
        }
    }

    private record Borrowed(UcxAttachment attachment, long address, long remoteAddress, long bytes) {}

    private static final class PeerLoans implements Loans {
        private final Peer peer;
        /** By slot. */
        private final List<@Nullable Borrowed> borrowed = new ArrayList<>();

        PeerLoans(Peer peer) {
            this.peer = peer;
        }

        @Override
        public int slotOf(Allocation own) {
            Region region = (Region) own;
            if (region.attached.get(peer.id())) {
                return region.slot;
            }
            if (!region.asked.get(peer.id()) && region.memory != null && !peer.isGone()) {
                region.asked.set(peer.id());
                region.unanswered.set(peer.id());
                peer.send(new Attach(
                        region.slot, region.memory.address(), region.segment.byteSize(), region.memory.key()));
            }
            return NOT_ATTACHED;
        }

        @Override
        public long borrow(int slot, long address, long bytes) {
            Borrowed buffer = slot >= 0 && slot < borrowed.size() ? borrowed.get(slot) : null;
            if (buffer == null
                    || bytes < 0
                    || address < buffer.remoteAddress
                    || address - buffer.remoteAddress > buffer.bytes - bytes) {
                return 0;
            }
            return buffer.address + address - buffer.remoteAddress;
        }

        boolean attach(Attach request) {
            UcxEndpoint endpoint = peer.endpoint();
            if (endpoint == null || endpoint.isClosed()) {
                return false;
            }
            try {
                UcxAttachment attachment = endpoint.attach(request.address(), request.key());
                while (borrowed.size() <= request.slot()) {
                    borrowed.add(null);
                }
                borrowed.set(
                        request.slot(),
                        new Borrowed(attachment, attachment.address(), request.address(), request.bytes()));
                return true;
            } catch (UcxException e) {
                return false;
            }
        }

        void detach(int slot) {
            Borrowed buffer = slot < borrowed.size() ? borrowed.set(slot, null) : null;
            if (buffer != null) {
                buffer.attachment.close();
            }
        }

        void detachAll() {
            IntStream.range(0, borrowed.size()).forEach(this::detach);
        }
    }
}
