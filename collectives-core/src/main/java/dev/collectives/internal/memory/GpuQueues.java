package dev.collectives.internal.memory;

import dev.collectives.cuda.Gpu;
import dev.collectives.internal.view.ContiguousView;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/**
 * The streams, events and staging buffers of one GPU, which all worlds of the process share. Only the library's own
 * copies are queued on these streams, so waiting for one takes a bounded time. Nothing is ever freed, because freeing
 * page-locked memory waits for all of the application's kernels.
 */
public final class GpuQueues {
    /** A staging buffer holds several copies, and also all the floats of the longest compressed fragment. */
    static final int STAGING_BYTES = 2 << 20;

    static final int COPIES_IN_FLIGHT = 8;

    private static final Map<Gpu, GpuQueues> BY_GPU = new ConcurrentHashMap<>();

    public final Gpu gpu;

    // A GPU copies in both directions at once, but only for different streams.
    final long downloads;
    final long uploads;

    private final ArrayDeque<StagingBuffer> idleBuffers = new ArrayDeque<>();
    private final ArrayDeque<Long> idleEvents = new ArrayDeque<>();

    /** Page-locked memory, with an event for each copy that may be in flight. */
    @SuppressWarnings("ArrayRecordComponent") // Buffers are never compared.
    record StagingBuffer(ContiguousView memory, long[] events) {}

    private GpuQueues(Gpu gpu) {
        this.gpu = gpu;
        downloads = gpu.newStream();
        uploads = gpu.newStream();
    }

    static GpuQueues of(Gpu gpu) {
        return BY_GPU.computeIfAbsent(gpu, GpuQueues::new);
    }

    /** Waits for all copies that the library has queued. */
    public void drain() {
        try {
            gpu.synchronize(downloads);
        } finally {
            gpu.synchronize(uploads);
        }
    }

    synchronized StagingBuffer borrowBuffer() {
        return idleBuffers.isEmpty()
                ? new StagingBuffer(
                        new ContiguousView(gpu.allocatePageLocked(STAGING_BYTES), false, null),
                        LongStream.generate(gpu::newEvent)
                                .limit(COPIES_IN_FLIGHT)
                                .toArray())
                : idleBuffers.pop();
    }

    synchronized void giveBack(StagingBuffer buffer) {
        idleBuffers.push(buffer);
    }

    synchronized long borrowEvent() {
        return idleEvents.isEmpty() ? gpu.newEvent() : idleEvents.pop();
    }

    synchronized void giveBack(long event) {
        idleEvents.push(event);
    }
}
