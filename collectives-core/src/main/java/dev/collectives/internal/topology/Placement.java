package dev.collectives.internal.topology;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.ucx.Platform;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one process runs.
 *
 * @param hostName the name that messages and reports show
 * @param machine equal for processes under one kernel, which compete for its cores
 * @param memory equal for processes that can share memory, since they have the same kernel and IPC namespace
 * @param host equal for processes that count as one host. It is {@code memory}, unless the user names the host
 * @param cpus the cores that the process may run on, as Linux lists them: {@code 0-3,8}
 * @param socket the socket of those cores, or empty if they span several
 * @param cache the last-level cache of those cores, or empty if they span several
 */
public record Placement(
        String hostName, String machine, String memory, String host, String cpus, String socket, String cache) {
    /** Returns this process's placement. {@code named} is the host's name if the user has set one. */
    public static Placement ofThisProcess(@Nullable String named) {
        String memory = memoryOfThisProcess();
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

    /** Returns a placement from what the JVM knows on any system. Processes that listen at one address share a host. */
    public static Placement atAddress(InetAddress address, @Nullable String named) {
        String machine = address.isLoopbackAddress() ? "localhost" : NetworkInterfaces.literal(address);
        String cpus = "0-" + (Runtime.getRuntime().availableProcessors() - 1);
        String host = requireNonNullElse(named, machine);
        return new Placement(host, machine, machine, host, cpus, "", "");
    }

    /** Returns an id that is equal for processes that share a loopback interface. */
    public static String networkOfThisProcess() {
        return thisMachine() + "/" + namespace("net");
    }

    static String memoryOfThisProcess() {
        return thisMachine() + "/" + namespace("ipc");
    }

    /** Returns a copy with the socket and the cache filled in. */
    public Placement locatedIn(Sysfs sysfs) {
        return new Placement(hostName, machine, memory, host, cpus, sysfs.socketOf(cores()), sysfs.cacheOf(cores()));
    }

    /** Linux gives the root IPC namespace the same number on every host. */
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
     * Returns whether the ranks here outnumber the cores that they can use. A rank that spins then keeps another from
     * running.
     *
     * @param all the placements of all ranks, including this one
     * @param usableCores the JVM's processor count, which a CPU quota can make smaller than that of {@link #cpus}
     */
    public boolean isOversubscribed(List<Placement> all, int usableCores) {
        BitSet cores = cores();
        if (isUnderQuota(usableCores)
                && all.stream().filter(other -> other.memory.equals(memory)).count() > usableCores) {
            return true;
        }
        List<BitSet> competitors = all.stream()
                .filter(other -> other.machine.equals(machine))
                .map(Placement::cores)
                .filter(cores::intersects)
                .toList();
        competitors.forEach(cores::or);
        return competitors.size() > cores.cardinality();
    }

    /** Returns whether the JVM may use fewer cores than it can run on, so that spinning uses up its time. */
    public boolean isUnderQuota(int usableCores) {
        return usableCores < cores().cardinality();
    }

    private BitSet cores() {
        BitSet cores = new BitSet();
        for (String range : cpus.split(",", -1)) {
            String[] ends = range.split("-", -1);
            cores.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cores;
    }

    /** The JDK would ask a name server, which may not answer. Windows has the name in a variable. */
    public static String thisHostName() {
        String name = Platform.RUNS_UCX
                ? read("/proc/sys/kernel/hostname")
                : System.getenv().getOrDefault("COMPUTERNAME", "");
        return name.isEmpty() ? "localhost" : name;
    }

    private static String thisMachine() {
        String boot = read("/proc/sys/kernel/random/boot_id");
        return boot.isEmpty() ? thisHostName() : boot;
    }

    static String namespace(String kind) {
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
