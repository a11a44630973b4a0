package dev.collectives.ucx;

import java.io.FileInputStream;
import java.io.IOException;

/** Asks Linux what the JDK can tell only by reading {@code /proc}, for which it needs a file descriptor. */
public final class Kernel {
    public static final String MORE_DESCRIPTORS = "Close files, or raise the limit that `ulimit -n` shows.";

    /** This is enough for a socket on each of the most rails. */
    private static final int DESCRIPTORS_TO_CONNECT = 8;

    private static final int DESCRIPTORS_TO_START = 32;

    private Kernel() {}

    /** Returns whether a new connection would now find the file descriptors that it needs. It allocates nothing. */
    public static boolean hasDescriptorsToConnect() {
        return hasFreeDescriptors(DESCRIPTORS_TO_CONNECT);
    }

    /** Returns whether this PID namespace has such a process, which may be a zombie. It allocates nothing. */
    public static boolean hasProcess(long pid) {
        return Libc.processGroup(pid) >= 0;
    }

    /** Throws {@link UcxSetupException} if a worker would lack file descriptors. UCX would name other causes. */
    static void requireDescriptorsToStart() {
        if (!canOpenAFile() || !hasFreeDescriptors(DESCRIPTORS_TO_START)) {
            throw new UcxSetupException(
                    "UCX cannot start, because this process has fewer than %d free file descriptors."
                            .formatted(DESCRIPTORS_TO_START),
                    MORE_DESCRIPTORS);
        }
    }

    /** The JVM needs a descriptor to link the C library, and does not try that again. */
    private static boolean canOpenAFile() {
        try (var _ = new FileInputStream("/proc/self/status")) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean hasFreeDescriptors(int count) {
        if (count == 0) {
            return true;
        }
        int descriptor = Libc.newDescriptor();
        if (descriptor < 0) {
            return false;
        }
        try {
            return hasFreeDescriptors(count - 1);
        } finally {
            Libc.close(descriptor);
        }
    }
}
