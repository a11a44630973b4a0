package dev.collectives.internal.transport;

import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.Deliberation;
import java.util.ArrayList;
import java.util.HashMap;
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
public final class Port {
    private final Transport transport;
    private final int number;
    private final Map<Route, Outbound> outbound = new HashMap<>();
    private final Map<Route, Inbound> inbound = new HashMap<>();
    private final List<Consumer<Listener>> backlog = new ArrayList<>();
    private @Nullable Listener listener;
    private boolean shut;

    /** Each class has its own channels, so that traffic of one class never waits behind the other. */
    public enum Lane {
        COLLECTIVES,
        POINT_TO_POINT
    }

    /** Receives a group's events. A sender is given by its {@link Peer#id}. */
    public interface Listener {
        void received(int sender, ControlMessage message);

        void opened(int sender, Lane lane);

        void gone(Peer peer);
    }

    private record Route(int peerId, Lane lane) {}

    Port(Transport transport, int number) {
        this.transport = transport;
        this.number = number;
    }

    /**
     * Returns the context id of a group's companion group. It cannot collide: ordinary ids are 0 or more, and -1 means
     * none.
     */
    public static int shadowOf(int number) {
        return -2 - number;
    }

    public int number() {
        return number;
    }

    public void listen(Listener listener) {
        this.listener = listener;
        backlog.forEach(event -> event.accept(listener));
        backlog.clear();
    }

    /** Returns the channel to a peer's end of the group. The first call starts to open it. */
    public Outbound to(int peerId, int remotePort, Lane lane) {
        Route route = new Route(peerId, lane);
        Outbound channel = outbound.get(route);
        if (channel == null) {
            channel = new Outbound(transport::askForProgress);
            outbound.put(route, channel);
            transport.open(this, peerId, remotePort, lane, channel);
        }
        return channel;
    }

    public Inbound from(int peerId, Lane lane) {
        return inbound.computeIfAbsent(new Route(peerId, lane), _ -> new Inbound(transport::askForProgress));
    }

    public void send(int peerId, int remotePort, ControlMessage message) {
        transport.peer(peerId).send(remotePort, number, message);
    }

    /** Watches a peer's heartbeat for a short time, because something waits for that peer. */
    public void watch(int peerId) {
        transport.watch(peerId);
    }

    /** Keeps the decision for ranks that ask for it later. */
    public void remember(Deliberation.Decision decision) {
        transport.remember(this, decision);
    }

    /** Returns the ids of the peers that this group has channels with. */
    public int[] contacts() {
        return Stream.concat(outbound.keySet().stream(), inbound.keySet().stream())
                .mapToInt(Route::peerId)
                .distinct()
                .toArray();
    }

    /** Returns the ids of the peers whose closed channels still let UCX access a user's memory. */
    public int[] holdingUserMemory() {
        return Stream.concat(
                        outbound.entrySet().stream()
                                .filter(channel -> channel.getValue().holdsUserMemory()),
                        inbound.entrySet().stream()
                                .filter(channel -> channel.getValue().holdsUserMemory()))
                .mapToInt(channel -> channel.getKey().peerId)
                .toArray();
    }

    /** Closes the data channels, which must not be used again. Control messages are still delivered. */
    public void shut() {
        if (!shut) {
            shut = true;
            outbound.values().forEach(Outbound::close);
            inbound.values().forEach(Inbound::close);
        }
    }

    public void close() {
        shut();
        transport.forget(this);
    }

    boolean isShut() {
        return shut;
    }

    void accept(int sender, Lane lane, Receiver link) {
        from(sender, lane).connect(link);
        tell(group -> group.opened(sender, lane));
    }

    void tell(Consumer<Listener> event) {
        if (listener == null) {
            backlog.add(event);
        } else {
            event.accept(listener);
        }
    }
}
