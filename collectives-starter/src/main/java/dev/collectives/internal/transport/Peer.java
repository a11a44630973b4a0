package dev.collectives.internal.transport;

import dev.collectives.internal.link.Traffic;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxEndpoint;
import dev.collectives.ucx.UcxException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Another rank of the world. Its endpoint is made on first use. */
public final class Peer {
    private static final Logger LOG = LoggerFactory.getLogger(Peer.class);

    private final Network network;
    private final int worldRank;
    private final MemberRecord member;
    private final Traffic traffic = new Traffic();

    private @Nullable UcxEndpoint endpoint;
    private @Nullable String failure;
    private volatile @Nullable String link;
    private boolean heardFrom;
    private boolean saidGoodbye;
    private boolean answeredGoodbye;

    Peer(Network network, int worldRank, MemberRecord member) {
        this.network = network;
        this.worldRank = worldRank;
        this.member = member;
    }

    public int worldRank() {
        return worldRank;
    }

    public Traffic traffic() {
        return traffic;
    }

    /** The link of the last channel that was opened with it, if any was. It needs no lock. */
    public @Nullable String link() {
        return link;
    }

    /** Why it cannot be reached, if it cannot. */
    public @Nullable String failure() {
        return failure;
    }

    public boolean isGone() {
        return saidGoodbye || failure != null;
    }

    /** Whether it vanished in mid-conversation. One that we never heard from may simply have finished. */
    public boolean isLost() {
        return failure != null && heardFrom && !saidGoodbye;
    }

    /** Gives it up, which fails all that UCX has under way with it. */
    public void disconnect(String reason) {
        if (failure == null) {
            failure = reason;
            network.failed(this);
        }
    }

    /** Messages to a peer that has failed are dropped: the failure itself is what gets reported. */
    void send(int port, int replyPort, ControlMessage message) {
        UcxEndpoint connected = endpoint();
        if (connected != null && failure == null) {
            connected.sendMessage(network.frame(port, replyPort, message));
        }
    }

    void send(ControlMessage message) {
        send(ControlFrame.NO_PORT, ControlFrame.NO_PORT, message);
    }

    /** Null if it could not be made. */
    @Nullable
    UcxEndpoint endpoint() {
        if (endpoint == null && failure == null) {
            try {
                endpoint = network.worker().connect(member.workerAddress(), this::disconnect);
            } catch (UcxException e) {
                disconnect(String.valueOf(e.getMessage()));
            }
        }
        return endpoint;
    }

    boolean isOn(String host) {
        return member.placement().host().equals(host);
    }

    void linkedBy(boolean ring, String noRing) {
        String now = ring ? "shared memory" : noRing.isEmpty() ? "ucx" : "ucx (" + noRing + ")";
        if (!noRing.isEmpty() && !now.equals(link)) {
            LOG.warn("Rank {} is on this host, but is reached through UCX: {}", worldRank, noRing);
        }
        link = now;
    }

    void heard() {
        heardFrom = true;
    }

    void heardGoodbye(boolean isAnswer) {
        answeredGoodbye |= isAnswer;
        saidGoodbye |= !isAnswer;
    }

    boolean isOwedGoodbye() {
        return endpoint != null && !isGone() && !answeredGoodbye;
    }

    void closeEndpoint() {
        if (endpoint != null) {
            endpoint.close();
        }
    }
}
