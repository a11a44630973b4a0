package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.function.LongConsumer;

/** Binds the few functions of the C library that the JDK does not offer. */
final class Libc {
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final CFunction DLSYM = CFunction.of(LIBC, "dlsym");
    private static final CFunction MALLOC = CFunction.of(LIBC, "malloc");
    private static final CFunction FREE = CFunction.of(LIBC, "free");
    private static final CFunction POLL = CFunction.of(LIBC, "poll");

    private static final CFunction OPEN_MEMSTREAM = CFunction.of(LIBC, "open_memstream");
    private static final CFunction FCLOSE = CFunction.of(LIBC, "fclose");

    private Libc() {}

    /**
     * Returns a global variable. The lookup covers the whole process, because the executable may hold the copy that is
     * in use.
     */
    static MemorySegment variable(String name, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long address = DLSYM.call(0L, arena.allocateFrom(name).address());
            if (address == 0) {
                throw new UnsatisfiedLinkError("The C library has no " + name);
            }
            return at(address, bytes);
        }
    }

    static MemorySegment malloc(long bytes) {
        return at(mallocAddress(bytes), bytes);
    }

    /** Takes nothing from the Java heap. */
    static long mallocAddress(long bytes) {
        long address = MALLOC.invoke(Math.max(1, bytes), 0, 0, 0, 0, 0, 0);
        if (address == 0) {
            throw new OutOfMemoryError("No native memory for " + bytes + " bytes");
        }
        return address;
    }

    static void free(MemorySegment memory) {
        free(memory.address());
    }

    static void free(long address) {
        FREE.invoke(address, 0, 0, 0, 0, 0, 0);
    }

    static MemorySegment at(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    static String string(long address) {
        return at(address, Integer.MAX_VALUE).getString(0);
    }

    /** Runs a function on an in-memory {@code FILE}, and returns what it wrote there. */
    static String captureOutput(LongConsumer print) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(JAVA_LONG);
            long stream = OPEN_MEMSTREAM.call(
                    buffer.address(), arena.allocate(JAVA_LONG).address());
            if (stream == 0) {
                throw new OutOfMemoryError("No native memory for a stream");
            }
            print.accept(stream);
            FCLOSE.call(stream);
            String text = string(buffer.get(JAVA_LONG, 0));
            FREE.call(buffer.get(JAVA_LONG, 0));
            return text;
        }
    }

    /** Waits on the {@code struct pollfd} at this address. Returns true if its descriptor became ready. */
    static boolean poll(long descriptor, int timeoutMillis) {
        return (int) POLL.invoke(descriptor, 1L, timeoutMillis, 0, 0, 0, 0) > 0;
    }
}
