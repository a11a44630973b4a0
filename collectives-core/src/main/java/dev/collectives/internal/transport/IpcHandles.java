package dev.collectives.internal.transport;

import dev.collectives.cuda.CudaException;
import dev.collectives.internal.link.shm.IpcOffer;
import dev.collectives.internal.link.shm.MappingTable;
import dev.collectives.internal.memory.GpuQueues;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The device allocations of one peer that this rank has opened. They are known by buffer id, since the peer's addresses
 * are used again. Nothing tells this rank when the peer frees one, so it is closed when another takes its address, when
 * the cache evicts it, or when the peer is gone.
 */
final class IpcHandles {
    private static final Logger LOG = LoggerFactory.getLogger(IpcHandles.class);
    private static final int MAX_REMEMBERED_FAILURES = 1024;

    private record Opened(AttachmentCache.Entry entry, GpuQueues queues, long base, long bytes) {}

    private final AttachmentCache cache;
    private final Map<Long, Opened> byId = new HashMap<>();
    private final Set<Long> unopenable = new HashSet<>();

    IpcHandles(AttachmentCache cache) {
        this.cache = cache;
    }

    /** Returns null if the allocation cannot be opened for this GPU. CUDA lets a process open it for only one. */
    MappingTable.@Nullable Mapping acquire(IpcOffer offer, GpuQueues queues) {
        Opened known = byId.get(offer.id());
        if (known != null && known.entry.isMapped()) {
            return known.queues.equals(queues) ? cache.acquire(known.entry) : null;
        }
        if (unopenable.contains(offer.id())) {
            return null;
        }
        for (Opened old : byId.values()) {
            if (old.base < offer.base() + offer.bytes() && offer.base() < old.base + old.bytes) {
                cache.invalidate(old.entry);
            }
        }
        byId.values().removeIf(old -> !old.entry.isMapped());
        AttachmentCache.Entry entry = cache.attach(offer.base(), offer.bytes(), () -> open(offer, queues));
        if (entry != null) {
            byId.put(offer.id(), new Opened(entry, queues, offer.base(), offer.bytes()));
            entry.retain();
        }
        return entry;
    }

    void closeAll() {
        byId.values().forEach(opened -> cache.invalidate(opened.entry));
        byId.clear();
    }

    private AttachmentCache.@Nullable Attachment open(IpcOffer offer, GpuQueues queues) {
        try {
            long address = queues.gpu.open(offer.handle());
            return new AttachmentCache.Attachment(address, () -> close(address, queues));
        } catch (CudaException e) {
            LOG.debug("A peer's device memory passes through the host, since it cannot be opened", e);
            if (unopenable.size() == MAX_REMEMBERED_FAILURES) {
                unopenable.clear();
            }
            unopenable.add(offer.id());
            return null;
        }
    }

    private static void close(long address, GpuQueues queues) {
        try {
            // A call that has failed may still have a copy from it in flight.
            queues.drain();
            queues.gpu.close(address);
        } catch (CudaException e) {
            LOG.debug("A peer's device memory could not be closed", e);
        }
    }
}
