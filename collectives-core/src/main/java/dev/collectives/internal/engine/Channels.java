package dev.collectives.internal.engine;

import dev.collectives.internal.transport.Inbound;
import dev.collectives.internal.transport.Outbound;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.wire.ControlMessage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds this group's send and receive channels by rank, where {@link GroupChannels} needs a peer id. */
public final class Channels {
    private final Port port;
    private final Members members;
    private final @Nullable Outbound[] outbound;
    private final @Nullable Inbound[] inbound;

    Channels(Port port, Members members) {
        this.port = port;
        this.members = members;
        outbound = new Outbound[members.size()];
        inbound = new Inbound[members.size()];
    }

    public Port port() {
        return port;
    }

    public Outbound to(int rank) {
        Outbound channel = outbound[rank];
        if (channel == null) {
            channel = to(rank, Port.Lane.COLLECTIVES);
            outbound[rank] = channel;
        }
        return channel;
    }

    public Inbound from(int rank) {
        Inbound channel = inbound[rank];
        if (channel == null) {
            channel = from(rank, Port.Lane.COLLECTIVES);
            inbound[rank] = channel;
        }
        return channel;
    }

    public Outbound to(int rank, Port.Lane lane) {
        return port.to(members.peerId(rank), members.port(rank), lane);
    }

    public Inbound from(int rank, Port.Lane lane) {
        return port.from(members.peerId(rank), lane);
    }

    public void tell(int rank, ControlMessage message) {
        if (rank != members.rank()) {
            port.send(members.peerId(rank), members.port(rank), message);
        }
    }

    /** Has a rank's heartbeat monitored for a moment, because something waits for that rank. */
    public void watch(int rank) {
        port.watch(members.peerId(rank));
    }

    /** Sends to the ranks that this one has channels with, which takes few new connections. */
    public void tellContacts(ControlMessage message) {
        Arrays.stream(port.contacts()).forEach(peerId -> tell(members.rankOf(peerId), message));
    }
}
