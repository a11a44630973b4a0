package dev.collectives.internal.topology;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Holds what decides whether UCX's shared-memory transports work between two processes. UCX itself compares only their
 * IPC namespaces, and then fails to connect.
 *
 * @param memory as in {@link Placement}
 * @param user the effective user id, as it is outside the process's user namespace
 */
public record Sandbox(String memory, String pidNamespace, long pid, long user) {
    /** It is read once, because reading needs a file descriptor. */
    public static final Sandbox OF_THIS_PROCESS = new Sandbox(
            Placement.memoryOfThisProcess(),
            Placement.namespace("pid"),
            ProcessHandle.current().pid(),
            user(Sysfs.read(Path.of("/proc/self/status")), Sysfs.read(Path.of("/proc/self/uid_map"))));

    /** What keeps UCX's shared-memory transports from working within one IPC namespace. */
    public enum Barrier {
        USER("run as different users"),
        PID_NAMESPACE("are in different PID namespaces");

        private final String phrase;

        Barrier(String phrase) {
            this.phrase = phrase;
        }

        /** Completes a sentence that begins with "The ranks". */
        public String phrase() {
            return phrase;
        }
    }

    /** Both processes come to the same result. */
    public Optional<Barrier> barrierTo(Sandbox other) {
        if (!memory.equals(other.memory)) {
            return Optional.empty();
        }
        if (user != other.user) {
            return Optional.of(Barrier.USER);
        }
        // UCX looks the peer's pid up in its own namespace. It is content to find this process there.
        return pidNamespace.equals(other.pidNamespace) || pid == other.pid
                ? Optional.empty()
                : Optional.of(Barrier.PID_NAMESPACE);
    }

    /** Returns the effective user id, or -1 if the status has none. */
    static long user(String status, String uidMap) {
        long inside = status.lines()
                .filter(line -> line.startsWith("Uid:"))
                .mapToLong(line -> Long.parseLong(line.split("\\s+", -1)[2]))
                .findFirst()
                .orElse(-1);
        for (String line : uidMap.lines().toList()) {
            String[] range = line.strip().split("\\s+", -1);
            long index = inside - Long.parseLong(range[0]);
            if (index >= 0 && index < Long.parseLong(range[2])) {
                return Long.parseLong(range[1]) + index;
            }
        }
        return inside;
    }
}
