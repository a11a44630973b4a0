package dev.collectives.internal.inspect;

import dev.collectives.internal.topology.Device;
import dev.collectives.internal.topology.Distance;
import dev.collectives.internal.topology.Placement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the ranks run, and how this host's network cards are connected to its GPUs.
 *
 * @param distances the distance from every rank to every rank. A world of more than {@value #MAX_ROWS} has only this
 *     rank's row
 */
public record TopologyReport(
        int rank,
        List<Rank> ranks,
        Map<Integer, List<Distance>> distances,
        List<Device> devices,
        List<Bandwidth> bandwidths)
        implements Report {
    private static final int MAX_ROWS = 64;

    /** One rank's placement. The socket is empty if its cores span several. */
    public record Rank(int rank, String host, String cpus, String socket) {}

    /** An estimated bandwidth. It is null for devices under one PCIe switch, where the topology sets no limit. */
    public record Bandwidth(
            String networkCard, String gpu, @Nullable Double megabytesPerSecond) {}

    static TopologyReport of(int rank, List<Placement> placements, List<Device> devices) {
        Map<Integer, List<Distance>> distances = new TreeMap<>();
        IntStream.range(0, placements.size())
                .filter(from -> from == rank || placements.size() <= MAX_ROWS)
                .forEach(from -> distances.put(
                        from,
                        placements.stream()
                                .map(placements.get(from)::distanceTo)
                                .toList()));

        List<Bandwidth> bandwidths = ofKind(devices, Device.Kind.NETWORK_CARD)
                .flatMap(card -> ofKind(devices, Device.Kind.GPU)
                        .map(gpu -> new Bandwidth(
                                card.name(),
                                gpu.name(),
                                Double.isInfinite(card.bandwidthTo(gpu)) ? null : card.bandwidthTo(gpu))))
                .toList();
        List<Rank> ranks = IntStream.range(0, placements.size())
                .mapToObj(i -> new Rank(
                        i,
                        placements.get(i).hostName(),
                        placements.get(i).cpus(),
                        placements.get(i).socket()))
                .toList();
        return new TopologyReport(rank, ranks, distances, devices, bandwidths);
    }

    private static Stream<Device> ofKind(List<Device> devices, Device.Kind kind) {
        return devices.stream().filter(device -> device.kind() == kind);
    }

    @Override
    public String text() {
        TextTable places = new TextTable(Stream.concat(
                        Stream.of("rank", "host", "cpus", "socket"),
                        distances.keySet().stream().map(from -> "from " + from))
                .toArray());
        for (Rank to : ranks) {
            places.row(Stream.concat(
                            Stream.of(to.rank, to.host, to.cpus, to.socket.isEmpty() ? "-" : to.socket),
                            distances.entrySet().stream()
                                    .map(from -> from.getKey() == to.rank
                                            ? "-"
                                            : from.getValue()
                                                    .get(to.rank)
                                                    .name()
                                                    .toLowerCase(Locale.ROOT)
                                                    .replace('_', ' ')))
                    .toArray());
        }
        List<String> gpus = ofKind(devices, Device.Kind.GPU).map(Device::name).toList();
        TextTable matrix = new TextTable(
                Stream.concat(Stream.of("network card"), gpus.stream()).toArray());
        ofKind(devices, Device.Kind.NETWORK_CARD)
                .forEach(card -> matrix.row(Stream.concat(
                                Stream.of(card.name()),
                                bandwidths.stream()
                                        .filter(path -> path.networkCard.equals(card.name()))
                                        .map(path -> path.megabytesPerSecond == null
                                                ? "unlimited"
                                                : String.valueOf(Math.round(path.megabytesPerSecond))))
                        .toArray()));
        return "Ranks and their distances\n" + places + "\n\nEstimated MB/s to each GPU"
                + (gpus.isEmpty() ? ", of which none was found\n" : "\n") + matrix;
    }
}
