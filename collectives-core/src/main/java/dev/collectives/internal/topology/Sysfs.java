package dev.collectives.internal.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Linux's description of the hardware, under {@code /sys} or a copy of it. What is missing reads as nothing. */
public record Sysfs(Path root) {
    public static final Sysfs LIVE = new Sysfs(Path.of("/sys"));

    /** The socket that all these cores lie in; empty if there is no one. */
    String socketOf(BitSet cores) {
        return common(cores, cpu -> read(cpu.resolve("topology/physical_package_id")));
    }

    /** The last-level cache that all these cores share, named by its cores; empty if there is no one. */
    String cacheOf(BitSet cores) {
        return common(
                cores,
                cpu -> list(cpu.resolve("cache")).stream()
                        .max(Comparator.comparing(index -> read(index.resolve("level"))))
                        .map(last -> read(last.resolve("shared_cpu_list")))
                        .orElse(""));
    }

    /** The names of the RDMA devices. */
    public List<String> rdmaDevices() {
        return list(root.resolve("class/infiniband")).stream()
                .map(Sysfs::nameOf)
                .toList();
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

    /** These files give no true length, so they are read as streams. */
    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
