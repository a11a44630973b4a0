package dev.collectives.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyTest {
    @TempDir
    Path root;

    private void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text + "\n");
    }

    private Path plug(Path parent, String address, String type, String vendor) throws IOException {
        Path device = parent.resolve(address);
        write(device.resolve("class"), type);
        write(device.resolve("vendor"), vendor);
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("bus/pci/devices")).resolve(address), device);
        return device;
    }

    private Path bridge(Path parent, String address) throws IOException {
        return plug(parent, address, "0x060400", "0x10b5");
    }

    /** Two PCIe roots, each with two switches, each with two GPUs and a network card. The GPUs of switch s are on buses s2 and s3. */
    private void buildDgx1() throws IOException {
        for (int s = 0; s < 4; s++) {
            Path port = bridge(
                    root.resolve("devices/pci0000:" + s / 2 * 8 + "0"), "0000:%d0:0%d.0".formatted(s / 2 * 8, s + 1));
            Path upstream = bridge(port, "0000:%de:00.0".formatted(s));
            Path card = plug(
                    bridge(upstream, "0000:%df:01.0".formatted(s)), "0000:%d1:00.0".formatted(s), "0x020700", "0x15b3");
            Files.createDirectories(card.resolve("infiniband/mlx5_" + s));
            for (int slot = 2; slot < 4; slot++) {
                plug(
                        bridge(upstream, "0000:%df:0%d.0".formatted(s, slot)),
                        "0000:%d%d:00.0".formatted(s, slot),
                        "0x030200",
                        "0x10de");
            }
        }
        plug(root.resolve("devices/pci0000:00"), "0000:00:1c.0", "0x030000", "0x1a03");
    }

    @Test
    void aDgx1HasNoLimitWithinASwitch2400WithinARootAnd220Across() throws IOException {
        buildDgx1();
        List<Device> devices = Device.all(new Sysfs(root));
        List<Device> gpus = devices.stream()
                .filter(device -> device.kind() == Device.Kind.GPU)
                .toList();
        List<Device> cards = devices.stream()
                .filter(device -> device.kind() == Device.Kind.NETWORK_CARD)
                .toList();
        double unlimited = Double.POSITIVE_INFINITY;

        assertThat(cards).map(Device::name).containsExactly("mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3");
        assertThat(gpus)
                .map(cards.getFirst()::bandwidthTo)
                .containsExactly(unlimited, unlimited, 2400.0, 2400.0, 220.0, 220.0, 220.0, 220.0);
        assertThat(gpus)
                .map(cards.getLast()::bandwidthTo)
                .containsExactly(220.0, 220.0, 220.0, 220.0, 2400.0, 2400.0, unlimited, unlimited);
    }

    @Test
    void aRankKeepsTheCardsNearestToItsGpuAndAnyThatTheTreeLacks() throws IOException {
        buildDgx1();
        List<Device> devices = Device.all(new Sysfs(root));
        List<String> named = List.of("mlx5_0:1", "mlx5_1:1", "mlx5_2:1", "mlx5_3:1", "bond0");

        assertThat(NearestCards.to("0000:22:00.0", named, 1, devices)).containsExactly("mlx5_2:1", "bond0");
        assertThat(NearestCards.to("0000:13:00.0", named, 2, devices)).containsExactly("mlx5_0:1", "mlx5_1:1", "bond0");
        assertThat(NearestCards.to("0000:13:00.0", named, 3, devices)).isEqualTo(named);
        assertThat(NearestCards.to("no such GPU", named, 1, devices)).isEqualTo(named);
    }

    @Test
    void devicesCloseToTheirRootAreCappedAt3500() {
        assertThat(new Device(Device.Kind.GPU, "a", List.of("root", "port 1", "a"))
                        .bandwidthTo(new Device(Device.Kind.NETWORK_CARD, "b", List.of("root", "port 2", "b"))))
                .isEqualTo(3500);
    }

    @Test
    void ranksShareOnlyWhatAllTheirCoresDo() throws IOException {
        for (int cpu = 0; cpu < 8; cpu++) {
            Path folder = root.resolve("devices/system/cpu/cpu" + cpu);
            write(folder.resolve("topology/physical_package_id"), String.valueOf(cpu / 4));
            write(folder.resolve("cache/index0/level"), "1");
            write(folder.resolve("cache/index0/shared_cpu_list"), String.valueOf(cpu));
            write(folder.resolve("cache/index3/level"), "3");
            write(folder.resolve("cache/index3/shared_cpu_list"), (cpu & ~1) + "-" + (cpu | 1));
        }

        assertThat(Stream.of(
                                on("a", "1"),
                                on("a", "0-1"),
                                on("a", "2"),
                                on("a", "0,3"),
                                on("a", "4"),
                                on("a", "0-7"),
                                on("b", "1"))
                        .map(on("a", "0")::distanceTo))
                .containsExactly(
                        Distance.SHARED_CACHE,
                        Distance.SHARED_CACHE,
                        Distance.SOCKET,
                        Distance.SOCKET,
                        Distance.HOST,
                        Distance.HOST,
                        Distance.NETWORK);
        assertThat(on("a", "0-7").distanceTo(on("a", "0-7"))).isEqualTo(Distance.HOST);
    }

    private Placement on(String host, String cpus) {
        return new Placement(host, "machine", "memory", host, cpus, "", "").locatedIn(new Sysfs(root));
    }
}
