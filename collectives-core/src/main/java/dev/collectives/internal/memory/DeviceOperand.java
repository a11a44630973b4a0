package dev.collectives.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.collectives.DataType;
import dev.collectives.cuda.CudaException;
import dev.collectives.cuda.Gpu;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import dev.collectives.internal.view.DevicePlace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A call's hold on a buffer in device memory. It lasts from {@link #begin} to {@link #end}, and the call may touch the
 * memory only once it {@link #isReady}.
 *
 * <p>The call polls an event on the user's stream. Making the library's streams wait for that would be simpler, but a
 * long kernel would then hold up every other call too.
 */
final class DeviceOperand {
    final BufferView view;
    final DataType type;

    private final ArrayDeque<Long> awaitedEvents = new ArrayDeque<>();

    /** The pipelines that hold a staging buffer, and may have copies in flight. */
    private final List<CopyPipeline> pipelines = new ArrayList<>();

    private @Nullable GpuQueues queues;

    @Nullable
    RuntimeException failure;

    DeviceOperand(BufferView view, DataType type) {
        this.view = view;
        this.type = type;
    }

    GpuQueues queues() {
        if (queues == null) {
            queues = GpuQueues.of(gpuOf(view.spans().getFirst()));
        }
        return queues;
    }

    /** Notes the work that is now queued on the buffer's streams. A failure is kept, so that it fails the call on all ranks. */
    void begin() {
        failure = null;
        try {
            requireAllocated();
            for (long stream : streams()) {
                awaitedEvents.add(queues().borrowEvent());
                queues().gpu.record(awaitedEvents.getLast(), stream);
            }
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    boolean isReady() {
        if (failure != null) {
            throw failure;
        }
        while (!awaitedEvents.isEmpty() && queues().gpu.isDone(awaitedEvents.getFirst())) {
            queues().giveBack(awaitedEvents.removeFirst());
        }
        return awaitedEvents.isEmpty();
    }

    /** Waits for the buffer's streams outside any call. {@code pause} runs between polls, and throws to give up. */
    void awaitReady(Runnable pause) {
        begin();
        try {
            while (!isReady()) {
                pause.run();
            }
        } finally {
            end();
        }
    }

    /** Returns once no copy uses the buffer any more. */
    void end() {
        while (!awaitedEvents.isEmpty()) {
            queues().giveBack(awaitedEvents.removeFirst());
        }
        if (!pipelines.isEmpty()) {
            drain(queues());
            while (!pipelines.isEmpty()) {
                pipelines.getLast().close();
            }
        }
    }

    void opened(CopyPipeline pipeline) {
        pipelines.add(pipeline);
    }

    void closed(CopyPipeline pipeline) {
        pipelines.remove(pipeline);
    }

    /** Copies a run of device memory to or from flat host memory, and waits for that. It suits what is short or rare. */
    static void copy(
            ContiguousView span, long offset, BoundMemory flat, long flatOffset, long bytes, boolean downloads) {
        GpuQueues queues = GpuQueues.of(gpuOf(span));
        withStaging(queues, staging -> {
            for (long done = 0, piece; done < bytes; done += piece) {
                piece = Math.min(GpuQueues.STAGING_BYTES, bytes - done);
                long device = span.address() + offset + done;
                if (downloads) {
                    queues.gpu.download(device, staging.origin, piece, queues.downloads);
                    queues.gpu.synchronize(queues.downloads);
                    BoundMemory.copy(staging, 0, flat, flatOffset + done, piece);
                } else {
                    BoundMemory.copy(flat, flatOffset + done, staging, 0, piece);
                    queues.gpu.upload(staging.origin, device, piece, queues.uploads);
                    queues.gpu.synchronize(queues.uploads);
                }
            }
        });
    }

    /** Lets an action change a part of the memory, in long pieces on the host. It takes each piece and its length. */
    void update(BoundMemory memory, long offset, long bytes, ObjLongConsumer<BoundMemory> action) {
        long pieceBytes = GpuQueues.STAGING_BYTES - GpuQueues.STAGING_BYTES % type.byteSize();
        withStaging(queues(), host -> {
            for (long done = 0; done < bytes; done += pieceBytes) {
                long piece = Math.min(pieceBytes, bytes - done);
                BoundMemory.copy(memory, offset + done, host, 0, piece);
                action.accept(host, piece);
                BoundMemory.copy(host, 0, memory, offset + done, piece);
            }
        });
    }

    private static void withStaging(GpuQueues queues, Consumer<BoundMemory> action) {
        GpuQueues.StagingBuffer buffer = queues.borrowBuffer();
        try {
            BoundMemory staging = new BoundMemory();
            staging.bindAddress(buffer.memory().address(), GpuQueues.STAGING_BYTES);
            action.accept(staging);
        } catch (RuntimeException | Error e) {
            drain(queues);
            throw e;
        } finally {
            queues.giveBack(buffer);
        }
    }

    private static void drain(GpuQueues queues) {
        try {
            queues.drain();
        } catch (CudaException e) {
            // The call is failing already, and a context that has failed runs no copy.
        }
    }

    private void requireAllocated() {
        view.spans().forEach(span -> placeOf(span).requireAllocated());
    }

    private long[] streams() {
        return view.spans().stream()
                .mapToLong(span -> placeOf(span).stream())
                .distinct()
                .toArray();
    }

    static DevicePlace placeOf(ContiguousView span) {
        return requireNonNull(span.device());
    }

    private static Gpu gpuOf(ContiguousView span) {
        return requireNonNull(placeOf(span).allocation()).gpu();
    }
}
