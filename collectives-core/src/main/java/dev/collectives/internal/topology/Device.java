package dev.collectives.internal.topology;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A network card or a GPU.
 *
 * @param path the names of the PCIe nodes from the root complex down to the device
 */
public record Device(Kind kind, String name, List<String> path) {
    private static final double ACROSS_ROOTS = 220;
    private static final double MAX_UNDER_A_ROOT = 3500;
    private static final double UNDER_A_ROOT = 19_200;

    /** The PCI ids of NVIDIA, AMD and Intel. Other display controllers in a server only drive its console. */
    private static final Set<String> GPU_VENDORS = Set.of("0x10de", "0x1002", "0x8086");

    public enum Kind {
        NETWORK_CARD,
        GPU
    }

    public static List<Device> all(Sysfs sysfs) {
        return Sysfs.list(sysfs.root().resolve("bus/pci/devices")).stream()
                .flatMap(link -> at(link).stream())
                .toList();
    }

    /**
     * Estimates the bandwidth in MB/s from the two devices' deepest common ancestor. It is infinite if they share a
     * switch.
     */
    public double bandwidthTo(Device other) {
        int common = 0;
        while (common < Math.min(path.size(), other.path.size())
                && path.get(common).equals(other.path.get(common))) {
            common++;
        }
        return switch (common) {
            case 0 -> ACROSS_ROOTS;
            case 1 -> Math.min(MAX_UNDER_A_ROOT, UNDER_A_ROOT / (path.size() + other.path.size() - 2));
            default -> Double.POSITIVE_INFINITY;
        };
    }

    private static Optional<Device> at(Path link) {
        String type = Sysfs.read(link.resolve("class"));
        boolean card = type.startsWith("0x02") || type.startsWith("0x0c06");
        boolean gpu = (type.startsWith("0x03") || type.startsWith("0x12"))
                && GPU_VENDORS.contains(Sysfs.read(link.resolve("vendor")));
        if (!card && !gpu) {
            return Optional.empty();
        }
        try {
            List<String> path = Stream.of(link.toRealPath().toString().split("/", -1))
                    .dropWhile(name -> !name.matches("pci\\p{XDigit}{4,}:\\p{XDigit}{2}"))
                    .toList();
            String name = Stream.concat(
                            Stream.of(link),
                            Sysfs.list(link).stream()
                                    .filter(child -> Sysfs.nameOf(child).startsWith("virtio")))
                    .flatMap(device ->
                            Stream.of("infiniband", "net").flatMap(role -> Sysfs.list(device.resolve(role)).stream()))
                    .findFirst()
                    .map(Sysfs::nameOf)
                    .orElse(Sysfs.nameOf(link));
            return Optional.of(new Device(card ? Kind.NETWORK_CARD : Kind.GPU, name, path));
        } catch (IOException unplugged) {
            return Optional.empty();
        }
    }
}
