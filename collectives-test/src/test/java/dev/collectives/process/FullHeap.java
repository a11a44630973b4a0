package dev.collectives.process;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Keeps the heap so full for a while that no thread can allocate, as an application that catches the error does. */
final class FullHeap {
    /** The line that is printed once the heap is full. */
    static final String FULL = "heap is full";

    private static final long PAUSE_NANOS = 50_000_000;
    private static final byte[] FULL_LINE = ("\n" + FULL + "\n").getBytes(StandardCharsets.UTF_8);
    private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);

    private static volatile boolean held;
    private static Object[] hoard;

    private FullHeap() {}

    /** Returns at once. Another thread fills the heap, and releases it when it has been full for that long. */
    static void holdFor(Duration time) {
        long nanos = time.toNanos();
        // The first use of a class or a native method allocates.
        print(0);
        pause(System.nanoTime() & 1);
        Thread filler = Thread.ofPlatform().daemon().name("heap-filler").unstarted(() -> hold(nanos));
        held = true;
        filler.start();
    }

    /** It allocates nothing. */
    static void awaitRelease() {
        while (held) {
            pause(PAUSE_NANOS / 10);
        }
    }

    private static void hold(long nanos) {
        for (int length = 1 << 16; length > 0; length >>= 4) {
            fill(length);
        }
        print(FULL_LINE.length);
        for (long start = System.nanoTime(); System.nanoTime() - start < nanos; pause(PAUSE_NANOS)) {
            // Other threads drop objects meanwhile.
            fill(1);
        }
        hoard = null;
        held = false;
    }

    private static void fill(int length) {
        try {
            while (true) {
                Object[] link = new Object[length];
                link[0] = hoard;
                hoard = link;
            }
        } catch (OutOfMemoryError full) {
            // This is the aim.
        }
    }

    private static void pause(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    private static void print(int bytes) {
        try {
            OUT.write(FULL_LINE, 0, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
