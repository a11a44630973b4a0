package dev.collectives.internal.transport;

import dev.collectives.internal.link.ChannelEnd;
import dev.collectives.internal.wire.ControlMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This rank's end of one group: its data channels, and the context id to which control messages are addressed. Each
 * rank chooses its own context ids. It reserves one before it tells the other ranks, so no message can arrive too
 * early.
 */
public final class GroupChannels {
    private final Transport transport;
    private final int contextId;
    private final Map<Route, OutboundChannel> outbound = new LinkedHashMap<>();
    private final Map<Route, InboundChannel> inbound = new LinkedHashMap<>();
    private final List<Consumer<Listener>> backlog = new ArrayList<>();
    private @Nullable Listener listener;
    private boolean channelsClosed;

    /** Every channel's end again, in a list that can be visited without allocating. */
    private final List<ChannelEnd> ends = new ArrayList<>();

    /** Each class has its own channels, so that traffic of one class never waits behind the other. */
    public enum TrafficClass {
        COLLECTIVES,
        POINT_TO_POINT
    }

    /** Receives a group's events. A sender is given by its {@link Peer#id}. */
    public interface Listener {
        void received(int sender, ControlMessage message);

        void opened(int sender, TrafficClass trafficClass);

        void gone(Peer peer);
    }

    private record Route(int peerId, TrafficClass trafficClass) {}

    GroupChannels(Transport transport, int contextId) {
        this.transport = transport;
        this.contextId = contextId;
    }

    /**
     * Returns the context id of a group's companion group. It cannot collide: ordinary ids are 0 or more, and -1 means
     * none.
     */
    public static int derivedContextId(int contextId) {
        return -2 - contextId;
    }

    public int contextId() {
        return contextId;
    }

    public void listen(Listener listener) {
        this.listener = listener;
        backlog.forEach(event -> event.accept(listener));
        backlog.clear();
    }

    /** Returns the channel to a peer's end of the group. The first call starts to open it. */
    public OutboundChannel to(int peerId, int remoteContextId, TrafficClass trafficClass) {
        Route route = new Route(peerId, trafficClass);
        OutboundChannel channel = outbound.get(route);
        if (channel == null) {
            channel = new OutboundChannel(transport::requestProgress);
            // A loopback's sending end must close before its receiving end.
            ends.addFirst(channel);
            transport.open(this, peerId, remoteContextId, trafficClass, channel);
            outbound.put(route, channel);
        }
        return channel;
    }

    public InboundChannel from(int peerId, TrafficClass trafficClass) {
        return inbound.computeIfAbsent(new Route(peerId, trafficClass), _ -> {
            InboundChannel channel = new InboundChannel(transport::requestProgress);
            ends.add(channel);
            return channel;
        });
    }

    public void send(int peerId, int remoteContextId, ControlMessage message) {
        transport.peer(peerId).send(remoteContextId, contextId, message);
    }

    /** Watches a peer's heartbeat for a short time, because something waits for that peer. */
    public void watch(int peerId) {
        transport.watch(peerId);
    }

    /** Returns the ids of the peers that this group has channels with. */
    public int[] connectedPeers() {
        return Stream.concat(outbound.keySet().stream(), inbound.keySet().stream())
                .mapToInt(Route::peerId)
                .distinct()
                .toArray();
    }

    /** Returns the ids of the peers whose closed channels still let UCX access a user's memory. */
    public int[] peersHoldingUserMemory() {
        return Stream.concat(
                        outbound.entrySet().stream()
                                .filter(channel -> channel.getValue().holdsUserMemory()),
                        inbound.entrySet().stream()
                                .filter(channel -> channel.getValue().holdsUserMemory()))
                .mapToInt(channel -> channel.getKey().peerId)
                .toArray();
    }

    /** Closes the data channels, which must not be used again. Control messages are still delivered. */
    public void closeChannels() {
        channelsClosed = true;
        for (int i = 0; i < ends.size(); i++) {
            ends.get(i).close();
        }
    }

    /** See {@link ChannelEnd#setSleeping}. */
    public void setSleeping(boolean sleeping) {
        for (int i = 0; i < ends.size(); i++) {
            ends.get(i).setSleeping(sleeping);
        }
    }

    /** Returns whether any channel lets others access a user's memory. It allocates nothing. */
    public boolean holdsUserMemory() {
        for (int i = 0; i < ends.size(); i++) {
            if (ends.get(i).holdsUserMemory()) {
                return true;
            }
        }
        return false;
    }

    public void close() {
        closeChannels();
        transport.unregister(this);
    }

    boolean areChannelsClosed() {
        return channelsClosed;
    }

    void onOpened(int sender, TrafficClass trafficClass) {
        dispatch(target -> target.opened(sender, trafficClass));
    }

    void dispatch(Consumer<Listener> event) {
        if (listener == null) {
            backlog.add(event);
        } else {
            event.accept(listener);
        }
    }
}
