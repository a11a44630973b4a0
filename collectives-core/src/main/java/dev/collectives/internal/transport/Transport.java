package dev.collectives.internal.transport;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.Link;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.StagingRegistrations;
import dev.collectives.internal.link.TrafficCounters;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.link.shm.SharedMemoryLink;
import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.MemberRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Connects a rank to its peers. It creates each group's channels, and routes each control message to its handler.
 *
 * <p>The engine's lock guards this class, its peers, its channels and its links. Methods that any thread may call say
 * so.
 */
@SuppressWarnings("GuardedBy") // The engine takes the lock, and the checker cannot see that it is the same one.
public final class Transport implements AutoCloseable {
    /** The peer id of this process. */
    public static final int SELF = 0;

    /** The context id of a process's first world. */
    public static final int FIRST_CONTEXT_ID = 0;

    private final Lock lock;

    /** In order of preference. */
    private final List<Link> links;

    private final SharedMemoryLink sharedMemory;

    /** Null in a world of one, as are the control plane and the handshakes. */
    private final @Nullable ControlLink control;

    private final @Nullable ControlPlane controlPlane;

    @GuardedBy("lock")
    private final @Nullable Handshakes handshakes;

    private final @Nullable MemoryMapper mapper;
    private final SharedBufferRegistry shared;
    private final AttachmentCache attachments;

    @GuardedBy("lock")
    private final Map<Integer, GroupChannels> groups = new HashMap<>();

    @GuardedBy("lock")
    private int nextContextId = FIRST_CONTEXT_ID;

    private final List<ControlHandler> handlers = new ArrayList<>();

    private final WorldListener worldListener;
    private boolean hasLeft;

    /** Receives the events that concern the whole process and not one group. */
    public interface WorldListener {
        void invited(ControlMessage.Invitation invitation);

        void gone(Peer peer);

        void left(Peer peer);
    }

    /** Takes ownership of the network's link. A world of one has no network. The lock must be reentrant. */
    public Transport(
            @Nullable Network network,
            MemberRecord self,
            TransportSettings settings,
            Lock lock,
            WorldListener worldListener) {
        this.worldListener = worldListener;
        control = network == null ? null : network.link();
        this.lock = lock;
        Tuning tuning = settings.tuning();
        mapper = control == null ? null : control.memoryMapper();
        attachments = new AttachmentCache(settings.attachments());
        controlPlane = network == null ? null : new ControlPlane(network, self, settings, new Router());
        shared = new SharedBufferRegistry(this.lock, controlPlane, mapper, attachments, settings);
        sharedMemory = new SharedMemoryLink(
                self, mapper, shared::mappingsWith, tuning, settings.costs(), settings.sharedMemoryBytes());
        links = control == null ? List.of(sharedMemory) : List.of(sharedMemory, control);
        handshakes = control == null ? null : new Handshakes(links, control, tuning);
    }

    /**
     * Offers each control message to a handler before routing it. Handlers are asked in the order of their addition.
     * Add them before the engine starts.
     */
    public void addHandler(ControlHandler handler) {
        handlers.add(handler);
    }

    /** Reserves a context id for a new group. Ids are not reused, so a late message cannot reach the wrong group. */
    public GroupChannels newGroupChannels() {
        GroupChannels channels = new GroupChannels(this, nextContextId);
        groups.put(nextContextId, channels);
        nextContextId = (nextContextId + 1) & Integer.MAX_VALUE;
        return channels;
    }

    /**
     * Creates the channels of a companion group. Its context id derives from that of the first group, so the ranks need
     * not exchange ids.
     */
    public GroupChannels newDerivedChannels(int contextId) {
        GroupChannels channels = new GroupChannels(this, GroupChannels.derivedContextId(contextId));
        groups.put(channels.contextId(), channels);
        return channels;
    }

    /** Returns counters whose sum is the traffic with all peers, past and present. Any thread may call this. */
    public List<TrafficCounters> traffic() {
        return controlPlane == null ? List.of() : controlPlane.table().traffic();
    }

    /** Any thread may call this. */
    public Peer peer(int peerId) {
        return requireNonNull(controlPlane).peer(peerId);
    }

    /** Adds a process unless it is already known, and returns its peer id. The record must have been authenticated. */
    public int addPeer(MemberRecord member) {
        return controlPlane == null ? SELF : controlPlane.addPeer(member).id();
    }

    /** Returns whether a process is known and has left or failed. */
    public boolean isGone(UUID incarnationId) {
        Peer peer = controlPlane == null ? null : controlPlane.table().get(incarnationId);
        return peer != null && peer.isGone();
    }

    public boolean isGone(int peerId) {
        return controlPlane != null && controlPlane.peer(peerId).isGone();
    }

    /** Sets the members of the current world. */
    public void setWorld(int[] peerIds) {
        if (controlPlane != null) {
            controlPlane.setWorld(
                    Arrays.stream(peerIds).mapToObj(controlPlane::peer).toList());
        }
    }

    /** Sends the heartbeats that are due, and evicts peers that have been silent for too long. */
    public void tick(long now) {
        if (controlPlane != null) {
            controlPlane.heartbeats().tick(now);
        }
    }

    /** Makes the next tick probe whether the watched peers still run. Any thread may call this. */
    public void suspectAll() {
        if (controlPlane != null) {
            controlPlane.heartbeats().suspectAll();
        }
    }

    public SharedRegion reserve(long bytes) {
        return shared.reserve(bytes);
    }

    /** Returns how many processes this one knows, itself included. */
    public int peerCount() {
        return controlPlane == null ? 1 : controlPlane.table().all().size();
    }

    /** Returns the object that owns this world's {@link Allocation}s. */
    public Object allocator() {
        return shared;
    }

    public void requestProgress() {
        if (control != null) {
            control.requestProgress();
        }
    }

    public boolean needsProgress() {
        return control != null && control.needsProgress();
    }

    /**
     * Drives the control link and handles control messages. This can close channels, so it must not be called from
     * inside a transfer.
     */
    public boolean poll() {
        boolean happened = controlPlane != null && controlPlane.poll();
        return (handshakes != null && handshakes.retryDeferred()) || happened;
    }

    /** Any thread may call this, but without the lock the counters may be slightly stale. */
    public AttachmentCache.Statistics attachments() {
        return attachments.statistics(stagingRegistrations().failures());
    }

    public StagingRegistrations stagingRegistrations() {
        return mapper == null ? StagingRegistrations.NONE : mapper.stagingRegistrations();
    }

    /** Returns the same for the peers' device memory. */
    public AttachmentCache.Statistics deviceHandles() {
        return shared.deviceCache.statistics(0);
    }

    /** Returns this process's links, in order of preference. */
    public List<Link> links() {
        return links;
    }

    /** Leaves out shared memory where it only connects this rank to itself. */
    public List<Link> linksToPeers() {
        return control != null && mapper == null ? List.of(control) : links;
    }

    /** Returns how many groups and channels are not yet fully closed. */
    public int openResources() {
        return groups.size() + links.stream().mapToInt(Link::closingChannels).sum();
    }

    /**
     * Says goodbye and closes the control link. The caller must close every group's channels first. A further call does
     * what is left, as after an error or for a buffer that was in use.
     */
    @Override
    public void close() {
        shared.closeAll();
        if (controlPlane != null && !hasLeft) {
            try {
                controlPlane.sayGoodbye();
            } catch (RuntimeException e) {
                LibraryThreads.report(e);
            }
            hasLeft = true;
        }
        shared.disconnect();
        if (control != null) {
            control.close();
        }
    }

    void open(
            GroupChannels channels,
            int peerId,
            int remoteContextId,
            GroupChannels.TrafficClass trafficClass,
            OutboundChannel channel) {
        if (peerId != SELF) {
            requireNonNull(handshakes)
                    .open(new Handshakes.OpenRequest(channels, peer(peerId), remoteContextId, trafficClass, channel));
            return;
        }
        // A group closes its outbound channels first, as the loopback needs.
        SharedMemoryLink.Loopback loopback = sharedMemory.openLoopback(SELF);
        channel.connect(loopback.sender());
        channels.from(SELF, trafficClass).connect(loopback.receiver(), null);
        channels.onOpened(SELF, trafficClass);
    }

    void watch(int peerId) {
        if (peerId != SELF) {
            requireNonNull(controlPlane).heartbeats().watch(peer(peerId));
        }
    }

    void unregister(GroupChannels channels) {
        groups.remove(channels.contextId());
    }

    private final class Router implements ControlPlane.Listener {
        @Override
        public void received(Peer sender, ControlFrame frame) {
            for (ControlHandler handler : handlers) {
                if (handler.handle(sender, frame)) {
                    return;
                }
            }
            GroupChannels channels = groups.get(frame.contextId());
            switch (frame.message()) {
                case ControlMessage.Open open -> requireNonNull(handshakes).onOpen(channels, sender, open);
                case ControlMessage.Opened answer -> requireNonNull(handshakes).onOpened(answer);
                case ControlMessage.Attach request -> shared.attach(sender, request);
                case ControlMessage.Attached answer -> shared.attached(sender, answer);
                case ControlMessage.Detach request -> shared.detach(sender, request);
                default -> {
                    if (links.stream().noneMatch(link -> link.handle(sender, frame.message())) && channels != null) {
                        channels.dispatch(target -> target.received(sender.id(), frame.message()));
                    }
                }
            }
            if (channels == null && frame.message().expectsReply()) {
                sender.reply(frame, new ControlMessage.Left(ControlMessage.Left.UNKNOWN));
            }
        }

        @Override
        public void invited(ControlMessage.Invitation invitation) {
            worldListener.invited(invitation);
        }

        @Override
        public void gone(Peer peer) {
            worldListener.gone(peer);
            requireNonNull(handshakes).gone(peer);
            shared.gone(peer);
            links.forEach(link -> link.gone(peer));
            List.copyOf(groups.values()).forEach(channels -> channels.dispatch(target -> target.gone(peer)));
        }

        @Override
        public void left(Peer peer) {
            worldListener.left(peer);
        }

        @Override
        public void forgotten(Peer peer) {
            requireNonNull(handshakes).gone(peer);
            shared.gone(peer);
            shared.forget(peer);
            links.forEach(link -> link.forget(peer));
        }
    }
}
