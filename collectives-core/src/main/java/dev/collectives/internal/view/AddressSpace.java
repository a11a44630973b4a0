package dev.collectives.internal.view;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * All of native memory as one constant segment, whose accesses the JIT compiles to plain loads and stores. Nothing
 * checks an address, so use it only for the library's own memory.
 */
public final class AddressSpace {
    public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final VarHandle LONGS = JAVA_LONG.varHandle();

    private AddressSpace() {}

    public static long get(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    public static void set(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    public static long getAcquire(long address) {
        return (long) LONGS.getAcquire(ALL, address);
    }

    public static void setRelease(long address, long value) {
        LONGS.setRelease(ALL, address, value);
    }
}
