package dev.collectives.internal.view;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.collectives.ucx.Platform;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Reaches the library's own native memory by address, in one of two ways that is fixed for the JVM's life.
 *
 * <p>With native access, an address is the real one, and all memory is one constant segment, whose accesses the JIT
 * compiles to plain loads and stores. Nothing checks such an address. Without native access, an address is an entry of
 * the {@link SegmentTable}. So memory gets its address only from {@link #addressOf}.
 */
public final class AddressSpace {
    private static final MemorySegment ALL = allMemory();

    /** Whether addresses are real, as those of UCX and CUDA are. */
    public static final boolean IS_REAL = ALL.byteSize() > 0;

    private static final VarHandle LONGS = JAVA_LONG.varHandle();

    private AddressSpace() {}

    /** Returns the address of native memory. It is valid for as long as the caller keeps this very segment. */
    public static long addressOf(MemorySegment memory) {
        return IS_REAL ? memory.address() : SegmentTable.add(memory);
    }

    /** Returns a segment that holds an address, at {@link #offsetOf}. */
    public static MemorySegment segmentOf(long address) {
        return IS_REAL ? ALL : SegmentTable.segmentOf(address);
    }

    public static long offsetOf(long address) {
        return IS_REAL ? address : SegmentTable.offsetOf(address);
    }

    public static MemorySegment slice(long address, long bytes) {
        return segmentOf(address).asSlice(offsetOf(address), bytes);
    }

    public static long get(long address) {
        return segmentOf(address).get(JAVA_LONG_UNALIGNED, offsetOf(address));
    }

    public static void set(long address, long value) {
        segmentOf(address).set(JAVA_LONG_UNALIGNED, offsetOf(address), value);
    }

    public static long getOpaque(long address) {
        return (long) LONGS.getOpaque(segmentOf(address), offsetOf(address));
    }

    public static long getAcquire(long address) {
        return (long) LONGS.getAcquire(segmentOf(address), offsetOf(address));
    }

    public static void setRelease(long address, long value) {
        LONGS.setRelease(segmentOf(address), offsetOf(address), value);
    }

    /** Asking makes a JVM without the flag warn, which is worth it only where UCX may come to need real addresses. */
    private static MemorySegment allMemory() {
        try {
            return Platform.RUNS_UCX || AddressSpace.class.getModule().isNativeAccessEnabled()
                    ? MemorySegment.NULL.reinterpret(Long.MAX_VALUE)
                    : MemorySegment.NULL;
        } catch (IllegalCallerException denied) {
            return MemorySegment.NULL;
        }
    }
}
