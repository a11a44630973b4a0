package dev.collectives.internal.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Where one process runs.
 *
 * @param hostName for people to read
 * @param machine equal for processes under one kernel, which compete for its cores
 * @param host equal for processes that can share memory: one kernel and one IPC namespace
 * @param cpus the cores that the process may run on, as Linux lists them: {@code 0-3,8}
 */
public record Placement(String hostName, String machine, String host, String cpus) {

    public static Placement ofThisProcess() {
        String name = read("/proc/sys/kernel/hostname").orElse("localhost");
        String machine = read("/proc/sys/kernel/random/boot_id").orElse(name);
        String cpus = read("/proc/self/status").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("0-" + (Runtime.getRuntime().availableProcessors() - 1));
        return new Placement(name, machine, machine + "/" + namespace("ipc"), cpus);
    }

    /** Equal for processes that have one and the same loopback interface. */
    public static String networkOfThisProcess() {
        return ofThisProcess().machine + "/" + namespace("net");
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
                && all.stream().filter(other -> other.host.equals(host)).count() > usableCores) {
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

    /** The processor socket that this process is bound to, or -1 if it may run on several. Only for this process. */
    public int socket() {
        List<String> sockets = cores().stream()
                .mapToObj(cpu -> read("/sys/devices/system/cpu/cpu" + cpu + "/topology/physical_package_id")
                        .orElse("0"))
                .distinct()
                .toList();
        return sockets.size() == 1 ? Integer.parseInt(sockets.getFirst()) : -1;
    }

    private BitSet cores() {
        BitSet cores = new BitSet();
        for (String range : cpus.split(",", -1)) {
            String[] ends = range.split("-", -1);
            cores.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
        }
        return cores;
    }

    private static String namespace(String kind) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns", kind)).toString();
        } catch (IOException | UnsupportedOperationException e) {
            return "";
        }
    }

    private static Optional<String> read(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            return Optional.of(new String(in.readAllBytes(), UTF_8).strip());
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
