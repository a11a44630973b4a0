package dev.collectives.internal.inspect;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.net.TlsReport;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.Feature;
import dev.collectives.ucx.UcxEndpointReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How this rank reaches each of the others.
 *
 * @param link the link that reaches every peer
 * @param tls the cipher and the certificate of this rank's next connection, or null without TLS
 */
public record LanesReport(
        int rank,
        List<PeerLanes> peers,
        String link,
        @Nullable TlsReport tls) implements Report {
    /**
     * How this rank reaches one peer.
     *
     * @param link the link's description, or {@code none} until a channel has been opened
     * @param features the features that both ranks have
     * @param bytesSent the bytes sent, by this library's protocol
     * @param lanes UCX's lanes, which also carry the control messages. The list is empty until the endpoint is first
     *     used
     * @param tls the cipher and the peer's certificate, or null unless a connection under TLS is open
     */
    public record PeerLanes(
            int rank,
            String host,
            String link,
            int wireVersion,
            List<String> features,
            Map<String, Long> bytesSent,
            long bytesReceived,
            List<UcxEndpointReport.Lane> lanes,
            @Nullable TlsReport tls) {}

    static LanesReport of(GroupMembers world, Transport transport, LinkKind link, @Nullable TlsReport tls) {
        return new LanesReport(
                world.rank(),
                world.others()
                        .mapToObj(rank -> of(rank, transport.peer(world.peerId(rank))))
                        .toList(),
                link.label(),
                tls);
    }

    private static PeerLanes of(int rank, Peer peer) {
        Map<String, Long> sent = new LinkedHashMap<>();
        Stream.of(Protocol.values())
                .filter(protocol -> peer.traffic().bytes(protocol) > 0)
                .forEach(protocol -> sent.put(protocol.label(), peer.traffic().bytes(protocol)));
        return new PeerLanes(
                rank,
                peer.member().placement().hostName(),
                requireNonNullElse(peer.link(), "none"),
                peer.wireVersion(),
                Stream.of(Feature.values())
                        .filter(peer::shares)
                        .map(Feature::label)
                        .toList(),
                sent,
                peer.traffic().received(),
                peer.report().map(UcxEndpointReport::lanes).orElse(List.of()),
                peer.tls().orElse(null));
    }

    /** Only an RDMA device, whose name ends in a port, can match tags. */
    private String tagMatching() {
        if (peersWith(lane -> lane.device().contains(":")).isEmpty()) {
            return "";
        }
        List<Integer> offloaded = peersWith(lane -> lane.roles().contains("tag_offload"));
        return "\n\nHardware tag matching: " + (offloaded.isEmpty() ? "not active" : "active with ranks " + offloaded);
    }

    private List<Integer> peersWith(Predicate<UcxEndpointReport.Lane> lane) {
        return peers.stream()
                .filter(peer -> peer.lanes.stream().anyMatch(lane))
                .map(PeerLanes::rank)
                .toList();
    }

    @Override
    public String text() {
        TextTable links = new TextTable("peer", "host", "link", "bytes received", "bytes sent");
        TextTable lanes = new TextTable("peer", "transport", "device", "roles");
        TextTable secured = new TextTable("peer", "protocol", "cipher", "certificate", "expires");
        for (PeerLanes peer : peers) {
            if (peer.tls != null) {
                secured.row(peer.rank, peer.tls.protocol(), peer.tls.cipher(), peer.tls.subject(), peer.tls.expires());
            }
            links.row(
                    peer.rank,
                    peer.host,
                    peer.link,
                    peer.bytesReceived,
                    peer.bytesSent.entrySet().stream()
                            .map(sent -> sent.getKey() + " " + sent.getValue())
                            .collect(joining(", ")));
            peer.lanes.forEach(
                    lane -> lanes.row(peer.rank, lane.transport(), lane.device(), String.join(" ", lane.roles())));
        }
        return "Links of rank " + rank + "\n" + links
                + (link.equals(LinkKind.UCX.label()) ? "\n\nUCX's lanes\n" + lanes + tagMatching() : "")
                + (tls == null ? "" : "\n\nTLS\n" + secured + "\n\nThis rank: " + TextTable.sanitize(tls.describe()));
    }
}
