package dev.collectives.internal.topology;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one process runs.
 *
 * @param hostName for people to read
 * @param machine equal for processes under one kernel, which compete for its cores
 * @param memory equal for processes that can share memory: one kernel and one IPC namespace
 * @param host equal for processes that count as one host: {@code memory}, unless the user names it
 * @param cpus the cores that the process may run on, as Linux lists them: {@code 0-3,8}
 * @param socket that of all those cores, and {@code cache} their last-level cache; empty if they have several
 */
public record Placement(
        String hostName, String machine, String memory, String host, String cpus, String socket, String cache) {
    /** With the host's identity, if the user has {@code named} one. */
    public static Placement ofThisProcess(@Nullable String named) {
        String memory = thisMachine() + "/" + namespace("ipc");
        String cpus = read("/proc/self/status")
                .lines()
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("0-" + (Runtime.getRuntime().availableProcessors() - 1));
        return new Placement(
                        requireNonNullElse(named, thisHostName()),
                        thisMachine(),
                        memory,
                        requireNonNullElse(named, memory),
                        cpus,
                        "",
                        "")
                .locatedIn(Sysfs.LIVE);
    }

    /** Equal for processes that have one and the same loopback interface. */
    public static String networkOfThisProcess() {
        return thisMachine() + "/" + namespace("net");
    }

    /** With the socket and the cache of its cores. */
    public Placement locatedIn(Sysfs sysfs) {
        return new Placement(hostName, machine, memory, host, cpus, sysfs.socketOf(cores()), sysfs.cacheOf(cores()));
    }

    /** Linux gives that namespace the same number on every host. */
    public boolean isInRootIpcNamespace() {
        return memory.endsWith("/ipc:[4026531839]");
    }

    public boolean sharesMemoryWith(Placement other) {
        return host.equals(other.host) && memory.equals(other.memory);
    }

    public Distance distanceTo(Placement other) {
        if (!host.equals(other.host)) {
            return Distance.NETWORK;
        }
        if (!machine.equals(other.machine) || socket.isEmpty() || !socket.equals(other.socket)) {
            return Distance.HOST;
        }
        return !cache.isEmpty() && cache.equals(other.cache) ? Distance.SHARED_CACHE : Distance.SOCKET;
    }

    /**
     * Whether ranks here outnumber the cores that they can use, so that one that spins keeps another from running.
     *
     * @param all every rank's placement, this one included
     * @param usableCores what the JVM reports, which is less than {@link #cpus} under a CPU quota
     */
    public boolean isCrowded(List<Placement> all, int usableCores) {
        BitSet cores = cores();
        if (usableCores < cores.cardinality()
                && all.stream().filter(other -> other.memory.equals(memory)).count() > usableCores) {
            return true;
        }
        List<BitSet> rivals = all.stream()
                .filter(other -> other.machine.equals(machine))
                .map(Placement::cores)
                .filter(cores::intersects)
                .toList();
        rivals.forEach(cores::or);
        return rivals.size() > cores.cardinality();
    }

    private BitSet cores() {
        BitSet cores = new BitSet();
        for (String range : cpus.split(",", -1)) {
            String[] ends = range.split("-", -1);
            cores.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cores;
    }

    private static String thisHostName() {
        String name = read("/proc/sys/kernel/hostname");
        return name.isEmpty() ? "localhost" : name;
    }

    private static String thisMachine() {
        String boot = read("/proc/sys/kernel/random/boot_id");
        return boot.isEmpty() ? thisHostName() : boot;
    }

    private static String namespace(String kind) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
        } catch (IOException | UnsupportedOperationException e) {
            return "";
        }
    }

    private static String read(String file) {
        return Sysfs.read(Path.of(file));
    }
}
