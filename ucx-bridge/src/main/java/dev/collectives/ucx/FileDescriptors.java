package dev.collectives.ucx;

import java.io.FileInputStream;
import java.io.IOException;

/** Finds out whether file descriptors are free, by taking them. Counting those in {@code /proc} would need one. */
public final class FileDescriptors {
    public static final String ADVICE = "Close files, or raise the limit that `ulimit -n` shows.";

    /** This is enough for a socket on each of the most rails. */
    private static final int TO_CONNECT = 8;

    private static final int TO_START = 32;

    private FileDescriptors() {}

    /** Returns whether a new connection would now find the file descriptors that it needs. It allocates nothing. */
    public static boolean sufficeToConnect() {
        return areFree(TO_CONNECT);
    }

    /** Throws {@link UcxSetupException} if a worker would lack file descriptors. UCX would name other causes. */
    public static void requireEnoughToStart() {
        if (Platform.RUNS_UCX && Platform.allowsNativeAccess() && (!canOpenAFile() || !areFree(TO_START))) {
            throw new UcxSetupException(
                    "UCX cannot start, because this process has fewer than %d free file descriptors."
                            .formatted(TO_START),
                    ADVICE);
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

    private static boolean areFree(int count) {
        if (count == 0) {
            return true;
        }
        int descriptor = Libc.newDescriptor();
        if (descriptor < 0) {
            return false;
        }
        try {
            return areFree(count - 1);
        } finally {
            Libc.close(descriptor);
        }
    }
}
