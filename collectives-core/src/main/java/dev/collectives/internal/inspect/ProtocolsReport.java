package dev.collectives.internal.inspect;

import static java.util.stream.Collectors.joining;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.link.Link;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.transport.Transport;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Problem;
import dev.collectives.ucx.UcxEndpointReport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The algorithms and protocols that this rank's world chooses at each size.
 *
 * @param algorithms the algorithms by operation, for root 0 and a commutative operator
 * @param protocols the protocols by link and kind of send
 * @param ucx UCX's own choices, for each set of lanes in use
 * @param link as in {@link LanesReport}, as is {@code tls}
 */
public record ProtocolsReport(
        Map<String, List<AlgorithmRange>> algorithms,
        List<ProtocolTable> protocols,
        List<UcxTable> ucx,
        String link,
        @Nullable TlsReport tls)
        implements Report {
    /**
     * The algorithm for a range of sizes. A size is that of the vector, or of one rank's block, as the operation
     * defines it.
     */
    public record AlgorithmRange(String sizes, String algorithm, int segmentBytes) {}

    public record ProtocolTable(String link, SendKey key, List<ProtocolRange> ranges) {}

    public record ProtocolRange(String sizes, String protocol, int fragmentBytes) {}

    /**
     * UCX's table for some peers. {@code text} is UCX's full output for the first of them, and the ranges are empty if
     * it cannot be parsed.
     */
    public record UcxTable(List<Integer> peers, List<UcxEndpointReport.ProtocolRange> ranges, String text) {}

    static ProtocolsReport of(
            GroupMembers world, PlanCache plans, Transport transport, LinkKind control, @Nullable TlsReport tls) {
        Map<String, List<AlgorithmRange>> algorithms = new LinkedHashMap<>();
        for (Operation operation : Operation.values()) {
            boolean bySize = Collective.of(operation).selectionBytes(1) > 0;
            algorithms.put(
                    Collective.of(operation).label(),
                    plans.table(operation, 0, Problem.Ordering.ANY).ranges().stream()
                            .limit(bySize ? Long.MAX_VALUE : 1)
                            .map(range -> new AlgorithmRange(
                                    TextTable.sizes(range.from(), bySize ? range.to() : Long.MAX_VALUE),
                                    AlgorithmCatalog.label(range.winner().planner()),
                                    range.winner().segmentBytes()))
                            .toList());
        }
        List<ProtocolTable> protocols = new ArrayList<>();
        for (Link link : transport.linksToPeers()) {
            SendKey.possible().forEach(key -> protocols.add(table(link.kind().label(), link.selector(), key)));
        }
        return new ProtocolsReport(algorithms, protocols, ucxTables(world, transport), control.label(), tls);
    }

    private static <C> ProtocolTable table(String link, ProtocolSelector<C> selector, SendKey key) {
        return new ProtocolTable(
                link,
                key,
                selector.table(key).ranges().stream()
                        .map(range -> new ProtocolRange(
                                TextTable.sizes(range.from(), range.to()),
                                range.winner().protocol().name().label(),
                                range.winner().fragmentBytes()))
                        .toList());
    }

    private static List<UcxTable> ucxTables(GroupMembers world, Transport transport) {
        Map<List<UcxEndpointReport.ProtocolRange>, UcxTable> distinct = new LinkedHashMap<>();
        world.others()
                .forEach(rank -> transport
                        .peer(world.peerId(rank))
                        .report()
                        .ifPresent(report -> distinct.computeIfAbsent(
                                        report.protocols(),
                                        ranges -> new UcxTable(new ArrayList<>(), ranges, report.text()))
                                .peers
                                .add(rank)));
        return List.copyOf(distinct.values());
    }

    @Override
    public String text() {
        TextTable chosen = new TextTable("operation", "bytes", "algorithm", "segment");
        algorithms.forEach((operation, ranges) ->
                ranges.forEach(range -> chosen.row(operation, range.sizes, range.algorithm, range.segmentBytes)));
        TextTable ours = new TextTable("link", "send", "bytes: protocol/fragment");
        protocols.forEach(table -> ours.row(
                table.link,
                table.key.describe(),
                table.ranges.stream()
                        .map(range -> range.sizes + ": " + range.protocol
                                + (range.fragmentBytes == 0 ? "" : "/" + (range.fragmentBytes >> 10) + "K"))
                        .collect(joining(", "))));
        TextTable theirs = new TextTable("peers", "bytes", "protocol", "lanes");
        for (UcxTable table : ucx) {
            table.ranges.forEach(range -> theirs.row(table.peers, range.sizes(), range.protocol(), range.lanes()));
            if (table.ranges.isEmpty()) {
                theirs.row(table.peers, "", TextTable.UNAVAILABLE, "");
            }
        }
        return "Algorithms\n" + chosen + "\n\nOur protocols\n" + ours
                + (link.equals(LinkKind.UCX.label()) ? "\n\nUCX's protocols\n" + theirs : "")
                + (tls == null ? "" : "\n\n" + TextTable.sanitize(tls.describe()));
    }
}
