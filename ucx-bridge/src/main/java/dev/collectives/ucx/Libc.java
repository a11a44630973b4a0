package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The few functions of the C library that Java lacks. */
final class Libc {
    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final MethodHandle SETENV = Downcalls.of(LIBC, "setenv", JAVA_INT, ADDRESS, ADDRESS, JAVA_INT);
    private static final MethodHandle GETENV = Downcalls.of(LIBC, "getenv", JAVA_LONG, ADDRESS);
    private static final MethodHandle UNSETENV = Downcalls.of(LIBC, "unsetenv", JAVA_INT, ADDRESS);
    private static final MethodHandle MALLOC = Downcalls.of(LIBC, "malloc", JAVA_LONG, JAVA_LONG);
    private static final MethodHandle FREE = Downcalls.of(LIBC, "free", null, JAVA_LONG);
    private static final MethodHandle POLL = Downcalls.of(LIBC, "poll", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);

    private static final MethodHandle OPEN_MEMSTREAM =
            Downcalls.of(LIBC, "open_memstream", JAVA_LONG, ADDRESS, ADDRESS);
    private static final MethodHandle FCLOSE = Downcalls.of(LIBC, "fclose", JAVA_INT, JAVA_LONG);

    private Libc() {}

    /** Sets a variable for native code, or with null removes it. {@link System#getenv} does not see the change. */
    static void setenv(String name, @Nullable String value) {
        try (Arena arena = Arena.ofConfined()) {
            if (value == null) {
                Downcalls.call(UNSETENV, arena.allocateFrom(name));
            } else {
                Downcalls.call(SETENV, arena.allocateFrom(name), arena.allocateFrom(value), 1);
            }
        }
    }

    /** A variable as native code sees it. */
    static Optional<String> getenv(String name) {
        try (Arena arena = Arena.ofConfined()) {
            long value = Downcalls.call(GETENV, arena.allocateFrom(name));
            return value == 0 ? Optional.empty() : Optional.of(text(value));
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

    static String text(long address) {
        return at(address, Integer.MAX_VALUE).getString(0);
    }

    /** What a function writes to the {@code FILE} that it is given. */
    static String printed(LongConsumer print) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(JAVA_LONG);
            long stream = Downcalls.call(OPEN_MEMSTREAM, buffer, arena.allocate(JAVA_LONG));
            if (stream == 0) {
                throw new OutOfMemoryError("No native memory for a stream");
            }
            print.accept(stream);
            Downcalls.call(FCLOSE, stream);
            String text = text(buffer.get(JAVA_LONG, 0));
            Downcalls.call(FREE, buffer.get(JAVA_LONG, 0));
            return text;
        }
    }

    /** Waits on one {@code struct pollfd}; true if it became ready. */
    static boolean poll(long descriptor, int timeoutMillis) {
        try {
            return (int) POLL.invokeExact(descriptor, 1L, timeoutMillis) > 0;
        } catch (Throwable thrown) {
            throw Downcalls.unchecked(thrown);
        }
    }
}
