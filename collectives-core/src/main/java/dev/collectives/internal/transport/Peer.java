package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.cluster.Beacon;
import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxEndpointReport;
import dev.collectives.ucx.UcxException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A process that this one knows of, under a number of its own that no epoch changes. Its endpoint is made on first use.
 * Once it is gone, it stays gone.
 */
public final class Peer {
    public static final String RING_LINK = "shared memory";
    public static final String UCX_LINK = "ucx";

    private static final Logger LOG = LoggerFactory.getLogger(Peer.class);

    private final Network network;
    private final int id;
    private final MemberRecord member;
    private final Traffic traffic = new Traffic();

    private @Nullable UcxEndpoint endpoint;
    private @Nullable String failure;
    private volatile @Nullable String link;
    private volatile boolean overTcp;
    private String noRing = "";

    private boolean heardFrom;
    private boolean heardLately;
    private boolean saidGoodbye;
    private boolean answeredGoodbye;
    private boolean givenUp;
    private boolean provedGone;
    private boolean lostBeyondPartition;
    private boolean dropped;

    /** Whether the news of its leaving or loss has gone out or come in. */
    boolean announced;

    Peer(Network network, int id, MemberRecord member) {
        this.network = network;
        this.id = id;
        this.member = member;
    }

    public int id() {
        return id;
    }

    public MemberRecord member() {
        return member;
    }

    /** The wire version in which the two speak. */
    public int wireVersion() {
        return network.abilities().wireWith(member.abilities()).orElseThrow();
    }

    public boolean shares(Feature feature) {
        return network.abilities().shares(feature, member.abilities());
    }

    public Traffic traffic() {
        return traffic;
    }

    /** The link of the last channel that was opened with it, if any was. It needs no lock. */
    public @Nullable String link() {
        return link;
    }

    /** Whether its data goes over TCP alone. It needs no lock. */
    public boolean isOverTcp() {
        return overTcp;
    }

    /** What UCX says of the endpoint, if there is one. Asking makes none. */
    public Optional<UcxEndpointReport> report() {
        return Optional.ofNullable(endpoint).filter(open -> !open.isClosed()).map(UcxEndpoint::report);
    }

    /** Why it cannot be reached, if it cannot. */
    public @Nullable String failure() {
        return failure;
    }

    public boolean isGone() {
        return saidGoodbye || failure != null;
    }

    /** Whether the news of its leaving or loss has gone out or come in. */
    public boolean isReportedGone() {
        return announced;
    }

    /** Whether it vanished in mid-conversation or fell silent. One that we never heard from may simply have finished. */
    public boolean isLost() {
        return failure != null && (heardFrom || givenUp) && !saidGoodbye;
    }

    /** Whether it certainly runs no more. A failed connection does not show that: the peer may have hung up on us. */
    public boolean isKnownDead() {
        return saidGoodbye || provedGone;
    }

    /** Cuts the connection, which fails all that UCX has under way with it. It may be called from inside UCX. */
    public void disconnect(String reason) {
        if (failure == null) {
            failure = reason;
            network.failed(this);
        }
    }

    /** Declares it lost. It may only be stopped, so it is told, to read when it wakes. */
    void giveUp(String reason, boolean isHearsay) {
        announced |= isHearsay;
        if (saidGoodbye || isLost()) {
            return;
        }
        if (endpoint != null) {
            send(new ControlMessage.Lost(member.token(), reason));
        }
        givenUp = true;
        failure = requireNonNullElse(failure, reason);
        network.failed(this);
    }

    /** One that was lost beyond a partition may have voted there, so its later death does not excuse it here. */
    void probed(Beacon.Finding finding) {
        lostBeyondPartition |= finding == Beacon.Finding.UNREACHABLE && failure != null;
        if (finding == Beacon.Finding.GONE) {
            provedGone = !lostBeyondPartition;
            disconnect("its process is gone");
        }
    }

    /** Messages to a peer that has failed are dropped: the failure itself is what gets reported. */
    void send(int port, int replyPort, ControlMessage message) {
        UcxEndpoint connected = endpoint();
        if (connected != null && failure == null) {
            connected.sendMessage(network.frame(this, port, replyPort, message));
        }
    }

    public void send(ControlMessage message) {
        send(ControlFrame.NO_PORT, ControlFrame.NO_PORT, message);
    }

    void ping() {
        pulse(false);
    }

    void pulse(boolean isAnswer) {
        UcxEndpoint connected = endpoint();
        if (connected != null && failure == null) {
            connected.sendPulse(network.pulse(isAnswer));
        }
    }

    /** Null if it could not be made. */
    @Nullable
    UcxEndpoint endpoint() {
        if (endpoint == null && failure == null) {
            try {
                endpoint = member.contact()
                        .listener()
                        .map(socket -> network.worker().connect(socket, this::disconnect))
                        .orElseGet(
                                () -> network.worker().connect(member.contact().workerAddress(), this::disconnect));
            } catch (UcxException e) {
                disconnect(String.valueOf(e.getMessage()));
            }
        }
        return endpoint;
    }

    /** Maps its memory, or throws {@link UcxException}. */
    UcxAttachment attach(long address, byte[] key) {
        return requireNonNull(endpoint).attach(address, key);
    }

    /** Once a ring has failed in either direction, the pair keeps to UCX. */
    void linkedBy(boolean ring, String problem) {
        if (noRing.isEmpty() && !problem.isEmpty()) {
            noRing = problem;
            LOG.warn("The rank with {} is on this host, but is reached through UCX: {}", member.process(), noRing);
        }
        if (!ring && (link == null || RING_LINK.equals(link))) {
            overTcp = report().stream()
                    .flatMap(report -> report.lanes().stream())
                    .map(UcxEndpointReport.Lane::transport)
                    .distinct()
                    .toList()
                    .equals(List.of("tcp"));
        }
        link = !noRing.isEmpty() ? UCX_LINK + " (" + noRing + ")" : ring ? RING_LINK : UCX_LINK;
    }

    /** Why it gets no rings; empty if none has failed. */
    String noRing() {
        return noRing;
    }

    void heard() {
        heardFrom = true;
        heardLately = true;
    }

    /** Whether anything has come from it since this was last asked. */
    boolean takeSignOfLife() {
        boolean sign = heardLately;
        heardLately = false;
        return sign;
    }

    void heardGoodbye(boolean isAnswer) {
        answeredGoodbye |= isAnswer;
        saidGoodbye |= !isAnswer;
    }

    boolean saidGoodbye() {
        return saidGoodbye;
    }

    /** One that left before it ever spoke to this process will not answer. */
    boolean isOwedGoodbye() {
        return isConnected() && !answeredGoodbye && (heardFrom || !announced);
    }

    boolean isConnected() {
        return endpoint != null && !isGone();
    }

    /** From now on, nothing that it says is heard. */
    void drop() {
        dropped = true;
        if (endpoint != null) {
            endpoint.close();
        }
        network.worker().hangUp(member.callerId());
    }

    boolean isDropped() {
        return dropped;
    }
}
