package dev.collectives.internal.link.ucx;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.StagingRegistrations;
import dev.collectives.internal.link.StreamOffer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxWorker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The link through one UCX worker. Payload travels as tagged messages, and control messages as active messages. All
 * channels to one peer share an endpoint.
 */
public final class UcxLink implements ControlLink, MemoryMapper {
    private final UcxWorker worker;
    private final TaggedStreams streams;

    /** Indexed by peer id. */
    private final Map<Integer, UcxConnection> connections = new HashMap<>();

    /** The connections that may still keep messages back. */
    private final List<UcxConnection> opening = new ArrayList<>();

    /** Takes ownership of the worker. */
    public UcxLink(UcxWorker worker, Tuning tuning, TransferCosts costs) {
        this.worker = worker;
        streams = new TaggedStreams(worker, tuning, costs);
    }

    @Override
    public LinkKind kind() {
        return LinkKind.UCX;
    }

    @Override
    public ProtocolSelector<?> selector() {
        return streams.selector();
    }

    @Override
    public Offer offer(LinkPeer peer) {
        return new StreamOffer(answer -> new TaggedWriter(
                streams, peer.id(), connectionTo(peer).endpoint(), answer.stream(), peer.traffic(), peer::send));
    }

    @Override
    public Acceptance accept(LinkPeer peer, Open request) {
        TaggedReader reader = streams.newReader(peer.id(), connectionTo(peer).endpoint(), peer.traffic());
        return new Acceptance(reader, new Opened(request.channel(), reader.stream(), "", RemoteMemory.NONE));
    }

    @Override
    public boolean handle(LinkPeer sender, ControlMessage message) {
        if (message instanceof ControlMessage.Closed(int stream, long messages)) {
            streams.streamEnded(stream, messages);
            return true;
        }
        return false;
    }

    @Override
    public void forget(LinkPeer peer) {
        connections.remove(peer.id());
    }

    @Override
    public int closingChannels() {
        return streams.closingChannels();
    }

    @Override
    public Connection connect(LinkPeer peer, Consumer<String> onFailure) {
        UcxConnection connection = new UcxConnection(worker, peer.member(), onFailure);
        connections.put(peer.id(), connection);
        opening.add(connection);
        return connection;
    }

    @Override
    public void ban(MemberRecord process) {
        worker.banClient(process.callerId());
    }

    @Override
    public void onHeartbeat(LongConsumer handler) {
        worker.onHeartbeat(handler);
    }

    @Override
    public boolean hasMessages() {
        return worker.hasMessages();
    }

    @Override
    public byte @Nullable [] pollMessage() {
        return worker.pollMessage();
    }

    @Override
    public void requestProgress() {
        streams.requestProgress();
    }

    @Override
    public boolean needsProgress() {
        return streams.needsProgress();
    }

    @Override
    public boolean progress() {
        boolean happened = streams.progress();
        for (int i = opening.size() - 1; i >= 0; i--) {
            if (opening.get(i).sendUnsent()) {
                opening.remove(i);
                happened = true;
            }
        }
        return happened;
    }

    @Override
    public boolean arm() {
        return worker.arm();
    }

    @Override
    public void awaitEvent(int timeoutMillis) {
        worker.awaitEvent(timeoutMillis);
    }

    @Override
    public void wake() {
        worker.wake();
    }

    @Override
    public MemoryMapper memoryMapper() {
        return this;
    }

    @Override
    public UcxMemory allocate(long bytes) {
        return worker.allocate(bytes);
    }

    @Override
    public UcxAttachment attach(LinkPeer owner, long address, byte[] key) {
        return connectionTo(owner).attach(address, key);
    }

    @Override
    public StagingRegistrations stagingRegistrations() {
        return streams.registrations();
    }

    @Override
    public Optional<String> warning() {
        return worker.rdmaRefusal();
    }

    /** The worker closes first, because UCX may use the staging memory until then. */
    @Override
    public void close() {
        worker.close();
        streams.close();
    }

    private UcxConnection connectionTo(LinkPeer peer) {
        return requireNonNull(connections.get(peer.id()));
    }
}
