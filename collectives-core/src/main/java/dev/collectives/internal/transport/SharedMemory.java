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
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Manages this rank's shared buffers, and its mappings of its peers' buffers. A buffer is sent by copy until the peer
 * confirms that it has attached it, so a failure to attach costs only speed.
 */
final class SharedMemory {
    final int lendFromUse;

    private final Executor underLock;
    private final AttachmentCache cache;
    private final @Nullable Network network;
    private final boolean enabled;
    private final Map<Integer, Region> regions = new HashMap<>();
    private final BitSet slots = new BitSet();
    private final Map<Peer, PeerLoans> loans = new HashMap<>();

    SharedMemory(
            Executor underLock, @Nullable Network network, boolean enabled, AttachmentCache cache, int lendFromUse) {
        this.cache = cache;
        this.lendFromUse = lendFromUse;
        this.underLock = underLock;
        this.network = network;
        this.enabled = enabled;
    }

    boolean isEnabled() {
        return enabled;
    }

    SharedBuffer allocate(DataType type, long bytes) {
        UcxMemory memory = null;
        try {
            memory = network == null ? null : network.worker().allocate(bytes);
        } catch (UcxException e) {
            cache.countFallback();
        }
        Region region = new Region(this, slots.nextClearBit(0), memory, bytes);
        slots.set(region.slot);
        regions.put(region.slot, region);
        return Buffers.shared(type, region.segment, region);
    }

    void close(Region region) {
        underLock.execute(() -> {
            if (region.isOpen()) {
                region.invalidate();
                region.peers(Lending::wasEverAsked)
                        .forEach(peer -> requireNonNull(network).peer(peer).send(new Detach(region.slot)));
                freeIfUnused(region);
            }
        });
    }

    void closeAll() {
        List.copyOf(regions.values()).forEach(this::close);
    }

    PeerLoans loansWith(Peer peer) {
        return loans.computeIfAbsent(peer, PeerLoans::new);
    }

    void attach(Peer owner, Attach request) {
        owner.send(new Attached(request.slot(), loansWith(owner).attach(request)));
    }

    void detach(Peer owner, Detach request) {
        loansWith(owner).detach(request.slot());
    }

    void attached(Peer peer, Attached answer) {
        Region region = regions.get(answer.slot());
        if (region != null) {
            if (answer.succeeded()) {
                region.lendingTo(peer.id()).attached();
            } else {
                region.lendingTo(peer.id()).detached(region.uses());
            }
            freeIfUnused(region);
        }
    }

    void gone(Peer peer) {
        List.copyOf(regions.keySet()).forEach(slot -> attached(peer, new Attached(slot, false)));
        loansWith(peer).detachAll();
    }

    /** The memory and its slot stay reserved while a peer may be about to attach them. */
    private void freeIfUnused(Region region) {
        if (!region.isOpen() && region.peers(Lending::awaitsAnswer).findAny().isEmpty()) {
            regions.remove(region.slot);
            slots.clear(region.slot);
            if (region.memory != null) {
                region.memory.close();
            }
        }
    }

    final class PeerLoans implements Loans {
        private final Peer peer;
        /** Indexed by slot. */
        private final List<AttachmentCache.@Nullable Entry> borrowed = new ArrayList<>();

        PeerLoans(Peer peer) {
            this.peer = peer;
        }

        @Override
        public int slotOf(Allocation own) {
            Region region = (Region) own;
            Lending lending = region.lendingTo(peer.id());
            if (lending.isAttached()) {
                return region.slot;
            }
            if (region.memory != null && !peer.isGone() && lending.ask(region.uses())) {
                peer.send(new Attach(
                        region.slot, region.memory.address(), region.segment.byteSize(), region.memory.key()));
            }
            return NOT_ATTACHED;
        }

        @Override
        public void refused(Allocation own) {
            Region region = (Region) own;
            Lending lending = region.lendingTo(peer.id());
            // Another group's send may already have been refused, and have asked the peer again.
            if (lending.isAttached()) {
                lending.detached(region.uses());
            }
        }

        @Override
        public @Nullable Loan borrow(int slot) {
            return cache.borrow(slot >= 0 && slot < borrowed.size() ? borrowed.get(slot) : null);
        }

        boolean attach(Attach request) {
            UcxEndpoint endpoint = peer.endpoint();
            if (endpoint == null || endpoint.isClosed()) {
                return false;
            }
            while (borrowed.size() <= request.slot()) {
                borrowed.add(null);
            }
            // The owner may have asked twice, and the first mapping may be in use.
            AttachmentCache.Entry known = borrowed.get(request.slot());
            if (known == null || !known.isMapped()) {
                borrowed.set(request.slot(), cache.attach(endpoint, request));
            }
            return borrowed.get(request.slot()) != null;
        }

        void detach(int slot) {
            cache.invalidate(slot < borrowed.size() ? borrowed.set(slot, null) : null);
        }

        void detachAll() {
            IntStream.range(0, borrowed.size()).forEach(this::detach);
        }
    }
}
