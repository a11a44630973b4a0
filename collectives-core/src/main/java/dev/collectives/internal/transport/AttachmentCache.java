package dev.collectives.internal.transport;

import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.shm.MappingTable;
import dev.collectives.internal.wire.ControlMessage.Attach;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Caches this rank's mappings of its peers' shared buffers, or of their device memory. It evicts the least recently used, but never one that is
 * being read.
 */
public final class AttachmentCache {
    /** The most mappings that the cache keeps, and the most bytes that they may cover. */
    public record Limits(int count, long bytes) {
        /** An opened handle may keep its memory on the GPU in use, even after the owner has freed it. */
        private static final long MAX_DEVICE_BYTES = 4L << 30;

        Limits onDevice() {
            return new Limits(count, Math.min(bytes, MAX_DEVICE_BYTES));
        }
    }

    /**
     * The cache's contents and counters.
     *
     * @param hits zero-copy messages that were read through a cached mapping
     * @param misses buffers that had to be attached, and zero-copy messages whose mapping had been evicted
     * @param invalidations mappings that were removed because their owner closed the buffer or was lost
     * @param fallbacks buffers that are copied, because attaching or registering them failed
     */
    public record Statistics(
            int count,
            long bytes,
            Limits limits,
            long hits,
            long misses,
            long evictions,
            long invalidations,
            long fallbacks) {}

    /** A mapping's local address, and what ends it. */
    record Attachment(long address, Runnable unmap) {}

    private final Limits limits;
    private final Set<Entry> entries = new HashSet<>();
    private long bytes;
    private long clock;
    private long hits;
    private long misses;
    private long evictions;
    private long invalidations;
    private long fallbacks;

    AttachmentCache(Limits limits) {
        this.limits = limits;
    }

    /** The fallbacks include those of the link, which the caller passes. */
    Statistics statistics(long failedRegistrations) {
        return new Statistics(
                entries.size(), bytes, limits, hits, misses, evictions, invalidations, fallbacks + failedRegistrations);
    }

    void countFallback() {
        fallbacks++;
    }

    /** Maps a peer's buffer. Returns null if the cache has no room, or if UCX cannot attach it. */
    @Nullable
    Entry attach(MemoryMapper mapper, LinkPeer owner, Attach request) {
        return attach(request.address(), request.bytes(), () -> {
            try {
                UcxAttachment mapped = mapper.attach(owner, request.address(), request.key());
                return new Attachment(mapped.address(), mapped::close);
            } catch (UcxException e) {
                LoggerFactory.getLogger(AttachmentCache.class)
                        .debug("A shared buffer is copied, since it cannot be attached", e);
                return null;
            }
        });
    }

    /** Maps a range of a peer's memory. Returns null if the cache has no room, or if the mapper does. */
    @Nullable
    Entry attach(long remoteAddress, long length, Supplier<@Nullable Attachment> mapper) {
        misses++;
        Attachment attachment = makeRoom(length) ? mapper.get() : null;
        if (attachment == null) {
            fallbacks++;
            return null;
        }
        return new Entry(attachment, remoteAddress, length);
    }

    /** Protects a mapping from eviction until it is released. Returns null if it was already evicted. */
    @Nullable
    Entry acquire(@Nullable Entry entry) {
        if (entry == null || !entry.isMapped()) {
            misses++;
            return null;
        }
        hits++;
        entry.retain();
        return entry;
    }

    void invalidate(@Nullable Entry entry) {
        if (entry != null && entry.isMapped()) {
            invalidations++;
            entry.unmap();
        }
    }

    /** Sorting here is cheap compared with attaching, and saves each hit from updating a linked list. */
    private boolean makeRoom(long wanted) {
        Iterator<Entry> idle = entries.stream()
                .filter(entry -> entry.readers == 0)
                .sorted(Comparator.comparingLong(entry -> entry.usedAt))
                .toList()
                .iterator();
        while (wanted <= limits.bytes && !fits(wanted) && idle.hasNext()) {
            evictions++;
            idle.next().unmap();
        }
        return fits(wanted);
    }

    private boolean fits(long wanted) {
        return entries.size() < limits.count && wanted <= limits.bytes - bytes;
    }

    final class Entry implements MappingTable.Mapping {
        private final Attachment attachment;
        private final long remoteAddress;
        private final long length;

        /** The local address, or 0 after unmapping. */
        private long address;

        private long usedAt = ++clock;
        private int readers;

        private Entry(Attachment attachment, long remoteAddress, long length) {
            this.attachment = attachment;
            this.remoteAddress = remoteAddress;
            this.length = length;
            address = attachment.address();
            entries.add(this);
            bytes += length;
        }

        @Override
        public long translate(long start, long count) {
            boolean inside = count >= 0 && start >= remoteAddress && start - remoteAddress <= length - count;
            return address != 0 && inside ? address + start - remoteAddress : 0;
        }

        @Override
        public void release() {
            readers--;
        }

        void retain() {
            usedAt = ++clock;
            readers++;
        }

        boolean isMapped() {
            return address != 0;
        }

        private void unmap() {
            address = 0;
            entries.remove(this);
            bytes -= length;
            attachment.unmap().run();
        }
    }
}
