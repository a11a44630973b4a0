package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.shm.IpcOffer;
import dev.collectives.internal.link.shm.MappingTable;
import dev.collectives.internal.memory.GpuQueues;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.wire.ControlMessage.Attach;
import dev.collectives.internal.wire.ControlMessage.Attached;
import dev.collectives.internal.wire.ControlMessage.Detach;
import dev.collectives.internal.wire.Feature;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages this rank's shared buffers, and its mappings of its peers' buffers. A buffer is sent by copy until the peer
 * confirms that it has attached it, so a failure to attach costs only speed.
 */
@SuppressWarnings("GuardedBy") // The engine takes the lock, and the checker cannot see that it is the same one.
final class SharedBufferRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(SharedBuffer.class);

    final int zeroCopyFromUse;
    private final Duration lockTimeout;

    private final Lock lock;
    private final AttachmentCache cache;
    final AttachmentCache deviceCache;
    private final @Nullable ControlPlane controlPlane;
    private final @Nullable MemoryMapper mapper;

    @GuardedBy("lock")
    private final Map<Integer, SharedRegion> regions = new HashMap<>();

    @GuardedBy("lock")
    private final BitSet slots = new BitSet();

    @GuardedBy("lock")
    private final Map<LinkPeer, PeerMappings> mappings = new HashMap<>();

    @GuardedBy("lock")
    private boolean connected = true;

    SharedBufferRegistry(
            Lock lock,
            @Nullable ControlPlane controlPlane,
            @Nullable MemoryMapper mapper,
            AttachmentCache cache,
            TransportSettings settings) {
        this.cache = cache;
        deviceCache = new AttachmentCache(settings.attachments().onDevice());
        zeroCopyFromUse = settings.tuning().zeroCopyFromUse();
        lockTimeout = Collections.max(List.of(settings.timeouts().call(), Timeouts.MIN_LOCK_WAIT));
        this.lock = lock;
        this.controlPlane = controlPlane;
        this.mapper = mapper;
    }

    SharedRegion reserve(long bytes) {
        UcxMemory memory = null;
        try {
            memory = mapper == null ? null : mapper.allocate(bytes);
        } catch (UcxException e) {
            cache.countFallback();
        }
        SharedRegion region = new SharedRegion(this, slots.nextClearBit(0), memory, bytes);
        slots.set(region.slot);
        regions.put(region.slot, region);
        return region;
    }

    /** A user may close a buffer from any thread, or from an operator, which already holds the lock. */
    void close(SharedRegion region) {
        if (!region.isOpen()) {
            return;
        }
        acquireLock();
        try {
            if (region.isOpen()) {
                region.invalidate();
                if (!connected) {
                    region.forgetPeers();
                }
                region.peers(AttachState::wasEverRequested)
                        .forEach(peer -> requireNonNull(controlPlane).peer(peer).send(new Detach(region.slot)));
                freeIfUnused(region);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Closes every buffer that it can. One that the user's own I/O still holds stays mapped until it is closed again. */
    void closeAll() {
        for (SharedRegion region : List.copyOf(regions.values())) {
            try {
                close(region);
            } catch (IllegalStateException inUse) {
                LOG.warn(
                        "A SharedBuffer of {} bytes is still in use, so it outlives its world until it is closed",
                        region.bytes);
                Optional.ofNullable(region.memory).ifPresent(UcxMemory::outliveWorker);
            }
        }
    }

    /** From now on no peer is told of a buffer or waited for. */
    void disconnect() {
        connected = false;
        mappings.values().forEach(PeerMappings::closeHandles);
    }

    private void acquireLock() {
        try {
            if (!lock.tryLock(TimeUnit.NANOSECONDS.convert(lockTimeout), TimeUnit.NANOSECONDS)) {
                throw new CollectiveTimeoutException(
                        "The buffer stays open, because another thread is held up in an operator or a planner",
                        List.of());
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("The engine's lock ignores interrupts", e);
        }
    }

    PeerMappings mappingsWith(LinkPeer peer) {
        return mappings.computeIfAbsent(peer, PeerMappings::new);
    }

    void attach(Peer owner, Attach request) {
        Connection connection = owner.connection();
        boolean attached = mapper != null
                && connection != null
                && !connection.isClosed()
                && mappingsWith(owner).attach(mapper, request);
        owner.send(new Attached(request.slot(), attached));
    }

    void detach(Peer owner, Detach request) {
        mappingsWith(owner).detach(request.slot());
    }

    void attached(Peer peer, Attached answer) {
        SharedRegion region = regions.get(answer.slot());
        if (region != null) {
            if (answer.succeeded()) {
                region.attachState(peer.id()).attached();
            } else {
                region.attachState(peer.id()).detached(region.uses());
            }
            freeIfUnused(region);
        }
    }

    void gone(Peer peer) {
        List.copyOf(regions.keySet()).forEach(slot -> attached(peer, new Attached(slot, false)));
        mappingsWith(peer).detachAll();
    }

    void forget(Peer peer) {
        mappings.remove(peer);
        regions.values().forEach(region -> region.forget(peer.id()));
    }

    /** The memory and its slot stay reserved while a peer may be about to attach them. */
    @GuardedBy("lock")
    private void freeIfUnused(SharedRegion region) {
        if (!region.isOpen()
                && region.peers(AttachState::awaitsAnswer).findAny().isEmpty()) {
            regions.remove(region.slot);
            slots.clear(region.slot);
            if (region.memory != null) {
                region.memory.close();
            }
        }
    }

    final class PeerMappings implements MappingTable {
        private final LinkPeer peer;
        /** Indexed by slot. */
        private final List<AttachmentCache.@Nullable Entry> entries = new ArrayList<>();

        private @Nullable IpcHandles handles;

        PeerMappings(LinkPeer peer) {
            this.peer = peer;
        }

        @Override
        public int slotOf(Allocation own) {
            SharedRegion region = (SharedRegion) own;
            AttachState state = region.attachState(peer.id());
            if (state.isAttached()) {
                return region.slot;
            }
            if (region.memory != null && !peer.isGone() && state.tryRequest(region.uses())) {
                peer.send(new Attach(region.slot, region.memory.address(), region.bytes, region.memory.key()));
            }
            return NOT_ATTACHED;
        }

        @Override
        public void refused(Allocation own) {
            SharedRegion region = (SharedRegion) own;
            AttachState state = region.attachState(peer.id());
            // Another group's send may already have been refused, and have asked the peer again.
            if (state.isAttached()) {
                state.detached(region.uses());
            }
        }

        @Override
        public @Nullable Mapping acquire(int slot) {
            return cache.acquire(slot >= 0 && slot < entries.size() ? entries.get(slot) : null);
        }

        @Override
        public boolean opensDeviceMemory() {
            return peer.shares(Feature.DEVICE_IPC);
        }

        @Override
        public @Nullable Mapping acquire(IpcOffer offer, GpuQueues queues) {
            if (handles == null) {
                handles = new IpcHandles(deviceCache);
            }
            return handles.acquire(offer, queues);
        }

        void closeHandles() {
            if (handles != null) {
                handles.closeAll();
            }
        }

        boolean attach(MemoryMapper memory, Attach request) {
            while (entries.size() <= request.slot()) {
                entries.add(null);
            }
            // The owner may have asked twice, and the first mapping may be in use.
            AttachmentCache.Entry known = entries.get(request.slot());
            if (known == null || !known.isMapped()) {
                entries.set(request.slot(), cache.attach(memory, peer, request));
            }
            return entries.get(request.slot()) != null;
        }

        void detach(int slot) {
            cache.invalidate(slot < entries.size() ? entries.set(slot, null) : null);
        }

        void detachAll() {
            IntStream.range(0, entries.size()).forEach(this::detach);
            closeHandles();
        }
    }
}
