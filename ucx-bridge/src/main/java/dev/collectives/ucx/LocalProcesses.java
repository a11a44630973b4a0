package dev.collectives.ucx;

/** Looks up processes without a file descriptor, which {@link ProcessHandle} needs to read {@code /proc}. */
public final class LocalProcesses {
    private LocalProcesses() {}

    /** Returns whether this PID namespace has such a process, which may be a zombie. It allocates nothing. */
    public static boolean exists(long pid) {
        return Libc.processGroup(pid) >= 0;
    }
}
