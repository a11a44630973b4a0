package dev.collectives.cuda;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One device, through its primary context, which CUDA's runtime and the frameworks on it use too. Each method makes that
 * context current and then restores the thread's own, so any thread may call it. Streams and events are their handles.
 */
public final class Gpu {
    public static final int IPC_HANDLE_BYTES = 64;
    public static final long DEFAULT_STREAM = 0;

    private static final int STREAM_NON_BLOCKING = 1;
    private static final int EVENT_DISABLE_TIMING = 2;
    private static final int HOST_ALLOC_PORTABLE = 1;

    private static final Map<Integer, Gpu> BY_ORDINAL = new ConcurrentHashMap<>();

    /** Takes the context that a pop returns, which nobody reads. */
    private static final long DISCARDED =
            Arena.global().allocate(Long.BYTES, Long.BYTES).address();

    private final Driver driver = Driver.get();
    private final int ordinal;
    private final long context;

    private Gpu(int ordinal) {
        this.ordinal = ordinal;
        context = driver.get("cuDevicePrimaryCtxRetain", driver.get("cuDeviceGet", ordinal, 0), 0);
    }

    /** Returns the one instance for a device. Its context is kept for as long as the process lives. */
    public static Gpu of(int ordinal) {
        return BY_ORDINAL.computeIfAbsent(ordinal, Gpu::new);
    }

    /** Returns a stream that does not wait for the default one. */
    public long newStream() {
        return get("cuStreamCreate", STREAM_NON_BLOCKING, 0);
    }

    public void synchronize(long stream) {
        call("cuStreamSynchronize", stream, 0, 0, 0);
    }

    public long newEvent() {
        return get("cuEventCreate", EVENT_DISABLE_TIMING, 0);
    }

    /** Makes an event stand for the work that is now queued on a stream, in place of what it stood for. */
    public void record(long event, long stream) {
        call("cuEventRecord", event, stream, 0, 0);
    }

    public boolean isDone(long event) {
        int status = tryCall("cuEventQuery", event, 0, 0, 0);
        driver.check("cuEventQuery", status == Driver.NOT_READY ? Driver.SUCCESS : status);
        return status == Driver.SUCCESS;
    }

    /** Returns host memory that any device can copy from and to without holding up the caller. */
    public MemorySegment allocatePageLocked(long bytes) {
        return MemorySegment.ofAddress(get("cuMemHostAlloc", bytes, HOST_ALLOC_PORTABLE))
                .reinterpret(bytes);
    }

    public void freePageLocked(MemorySegment memory) {
        call("cuMemFreeHost", memory.address(), 0, 0, 0);
    }

    public long allocate(long bytes) {
        return get("cuMemAlloc_v2", bytes, 0);
    }

    public void free(long address) {
        call("cuMemFree_v2", address, 0, 0, 0);
    }

    /** Queues a copy to page-locked memory. */
    public void download(long device, long host, long bytes, long stream) {
        call("cuMemcpyDtoHAsync_v2", host, device, bytes, stream);
    }

    /** Queues a copy from page-locked memory, which must not change until the copy is done. */
    public void upload(long host, long device, long bytes, long stream) {
        call("cuMemcpyHtoDAsync_v2", device, host, bytes, stream);
    }

    /** Queues a copy between device addresses. */
    public void copy(long source, long target, long bytes, long stream) {
        call("cuMemcpyDtoDAsync_v2", target, source, bytes, stream);
    }

    /** Writes the handle by which another process opens the allocation with this base. */
    public void export(long base, MemorySegment handle) {
        call("cuIpcGetMemHandle", handle.address(), base, 0, 0);
    }

    /** Returns the base of another process's allocation in this one. A process cannot open its own. */
    public long open(MemorySegment handle) {
        push();
        try {
            return driver.openHandle(handle);
        } finally {
            pop();
        }
    }

    public void close(long opened) {
        call("cuIpcCloseMemHandle", opened, 0, 0, 0);
    }

    long get(String name, long b, long c) {
        return Driver.result(out -> call(name, out, b, c, 0));
    }

    private void call(String name, long a, long b, long c, long d) {
        driver.check(name, tryCall(name, a, b, c, d));
    }

    /** Nothing here blocks in Java, so a virtual thread keeps its carrier, whose context this sets. */
    private int tryCall(String name, long a, long b, long c, long d) {
        push();
        try {
            return driver.tryCall(name, a, b, c, d);
        } finally {
            pop();
        }
    }

    private void push() {
        driver.call("cuCtxPushCurrent_v2", context);
    }

    private void pop() {
        driver.call("cuCtxPopCurrent_v2", DISCARDED);
    }

    @Override
    public String toString() {
        return "GPU " + ordinal;
    }
}
