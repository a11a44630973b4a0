package dev.collectives.internal.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads Linux's description of the hardware from {@code /sys} or a copy of it. A missing file reads as empty. */
public record Sysfs(Path root) {
    public static final Sysfs LIVE = new Sysfs(Path.of("/sys"));

    /** Returns the socket that holds all these cores, or an empty string if they span several. */
    String socketOf(BitSet cores) {
        return common(cores, cpu -> read(cpu.resolve("topology/physical_package_id")));
    }

    /**
     * Returns the last-level cache that all these cores share, as its list of cores, or an empty string if they span
     * several.
     */
    String cacheOf(BitSet cores) {
        return common(
                cores,
                cpu -> list(cpu.resolve("cache")).stream()
                        .max(Comparator.comparing(index -> read(index.resolve("level"))))
                        .map(last -> read(last.resolve("shared_cpu_list")))
                        .orElse(""));
    }

    /** Returns the names of the RDMA devices. */
    public List<String> rdmaDevices() {
        return list(root.resolve("class/infiniband")).stream()
                .map(Sysfs::nameOf)
                .toList();
    }

    /** Returns the state of each RDMA port, such as {@code ACTIVE} for {@code mlx5_0:1}. */
    public Map<String, String> rdmaPorts() {
        Map<String, String> states = new TreeMap<>();
        for (Path device : list(root.resolve("class/infiniband"))) {
            for (Path port : list(device.resolve("ports"))) {
                states.put(
                        nameOf(device) + ":" + nameOf(port),
                        read(port.resolve("state")).replaceFirst("^\\d+: ", ""));
            }
        }
        return states;
    }

    private String common(BitSet cores, Function<Path, String> property) {
        List<String> values = cores.stream()
                .mapToObj(cpu -> property.apply(root.resolve("devices/system/cpu/cpu" + cpu)))
                .distinct()
                .limit(2)
                .toList();
        return values.size() == 1 ? values.getFirst() : "";
    }

    static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }

    static List<Path> list(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        } catch (IOException e) {
            return List.of();
        }
    }

    /** Reads a file as a stream, because files in {@code /sys} and {@code /proc} do not report their true length. */
    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
