package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_INT;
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
    private static final CFunction EVENTFD = CFunction.of(LIBC, "eventfd");
    private static final CFunction CLOSE = CFunction.of(LIBC, "close");
    private static final CFunction GETPGID = CFunction.of(LIBC, "getpgid");
    private static final CFunction GETSOCKOPT = CFunction.of(LIBC, "getsockopt");
    private static final CFunction SHMAT = CFunction.of(LIBC, "shmat");
    private static final CFunction SHMDT = CFunction.of(LIBC, "shmdt");
    private static final int EFD_CLOEXEC = 0x80000;
    private static final int SOL_SOCKET = 1;
    private static final int SO_ACCEPTCONN = 30;

    /** Holds a socket option's value and its length. */
    private static final MemorySegment OPTION = Arena.global().allocate(JAVA_INT, 2);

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

    /** Returns a new file descriptor that refers to no file, or -1 if none is free. */
    static int newDescriptor() {
        return (int) EVENTFD.invoke(0, EFD_CLOEXEC, 0, 0, 0, 0, 0);
    }

    static void close(int descriptor) {
        CLOSE.invoke(descriptor, 0, 0, 0, 0, 0, 0);
    }

    /** Returns the process group of a process, or -1 if there is no such process. */
    static int processGroup(long pid) {
        return (int) GETPGID.invoke(pid, 0, 0, 0, 0, 0, 0);
    }

    /** Returns whether the descriptor is a socket that listens. It allocates nothing. */
    static synchronized boolean isListening(int descriptor) {
        OPTION.setAtIndex(JAVA_INT, 1, Integer.BYTES);
        long value = OPTION.address();
        return (int) GETSOCKOPT.invoke(descriptor, SOL_SOCKET, SO_ACCEPTCONN, value, value + Integer.BYTES, 0, 0) == 0
                && OPTION.get(JAVA_INT, 0) != 0;
    }

    /** Maps a System V segment. Returns its address, or -1. */
    static long attachSegment(int id) {
        return SHMAT.invoke(id, 0, 0, 0, 0, 0, 0);
    }

    static void detachSegment(long address) {
        SHMDT.invoke(address, 0, 0, 0, 0, 0, 0);
    }

    /** Waits on the array of {@code struct pollfd} at this address. Returns true if a descriptor became ready. */
    static boolean poll(long descriptors, int count, int timeoutMillis) {
        return (int) POLL.invoke(descriptors, count, timeoutMillis, 0, 0, 0, 0) > 0;
    }
}
