package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.function.LongConsumer;

/** Binds the few functions of the C library that the JDK does not offer. */
final class Libc {
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final MethodHandle DLSYM = Downcalls.of(LIBC, "dlsym", JAVA_LONG, JAVA_LONG, ADDRESS);
    private static final MethodHandle MALLOC = Downcalls.of(LIBC, "malloc", JAVA_LONG, JAVA_LONG);
    private static final MethodHandle FREE = Downcalls.of(LIBC, "free", null, JAVA_LONG);
    private static final MethodHandle POLL = Downcalls.of(LIBC, "poll", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);

    private static final MethodHandle OPEN_MEMSTREAM =
            Downcalls.of(LIBC, "open_memstream", JAVA_LONG, ADDRESS, ADDRESS);
    private static final MethodHandle FCLOSE = Downcalls.of(LIBC, "fclose", JAVA_INT, JAVA_LONG);

    private Libc() {}

    /**
     * Returns a global variable. The lookup covers the whole process, because the executable may hold the copy that is
     * in use.
     */
    static MemorySegment variable(String name, long bytes) {
        try (Arena arena = Arena.ofConfined()) {
            long address = Downcalls.call(DLSYM, 0L, arena.allocateFrom(name));
            if (address == 0) {
                throw new UnsatisfiedLinkError("The C library has no " + name);
            }
            return at(address, bytes);
        }
    }

    static MemorySegment malloc(long bytes) {
        long address = Downcalls.call(MALLOC, Math.max(1, bytes));
        if (address == 0) {
            throw new OutOfMemoryError("No native memory for " + bytes + " bytes");
        }
        return at(address, bytes);
    }

    static void free(MemorySegment memory) {
        Downcalls.call(FREE, memory.address());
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
            long stream = Downcalls.call(OPEN_MEMSTREAM, buffer, arena.allocate(JAVA_LONG));
            if (stream == 0) {
                throw new OutOfMemoryError("No native memory for a stream");
            }
            print.accept(stream);
            Downcalls.call(FCLOSE, stream);
            String text = string(buffer.get(JAVA_LONG, 0));
            Downcalls.call(FREE, buffer.get(JAVA_LONG, 0));
            return text;
        }
    }

    /** Waits on the {@code struct pollfd} at this address. Returns true if its descriptor became ready. */
    static boolean poll(long descriptor, int timeoutMillis) {
        try {
            return (int) POLL.invokeExact(descriptor, 1L, timeoutMillis) > 0;
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }
}
