package dev.collectives.internal.transport;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Connection;
import dev.collectives.internal.link.ControlLink;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.MemberRecord;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * A link made of queues, for processes that one thread drives. It shows that the transport needs nothing of UCX but what
 * {@link ControlLink} declares. It stands in UCX's place, and so has UCX's kind.
 */
final class InMemoryLink implements ControlLink {
    private final Map<UUID, InMemoryLink> network;
    private final Queue<byte[]> messages = new ArrayDeque<>();
    private final Queue<Long> heartbeats = new ArrayDeque<>();
    private final List<Queue<MemorySegment>> streams = new ArrayList<>();
    private final ProtocolSelector<Queue<MemorySegment>> selector =
            new ProtocolSelector<>(List.of(new Enqueue()), Profile.BUILT_IN.transfers(), Tuning.DEFAULT);
    private LongConsumer heartbeatHandler = _ -> {};

    InMemoryLink(Map<UUID, InMemoryLink> network, UUID incarnationId) {
        this.network = network;
        network.put(incarnationId, this);
    }

    private record Enqueue() implements SendProtocol<Queue<MemorySegment>> {
        @Override
        public Protocol name() {
            return Protocol.STAGED;
        }

        @Override
        public List<ProtocolCandidate<Queue<MemorySegment>>> candidates(
                SendKey key, TransferCosts costs, Tuning tuning) {
            return List.of(new ProtocolCandidate<>(this, 0, Estimate.of("enqueue", 1, 1)));
        }

        @Override
        public boolean progress(Queue<MemorySegment> stream, Transfer transfer, int fragmentBytes) {
            MemorySegment payload = Arena.ofAuto().allocate(transfer.length());
            transfer.copyTo(payload.address(), payload.byteSize());
            transfer.finish();
            return stream.add(payload);
        }
    }

    int acceptedChannels() {
        return streams.size();
    }

    private InMemoryLink linkOf(LinkPeer peer) {
        return network.get(peer.member().incarnationId());
    }

    @Override
    public LinkKind kind() {
        return LinkKind.UCX;
    }

    @Override
    public ProtocolSelector<?> selector() {
        return selector;
    }

    @Override
    public Offer offer(LinkPeer peer) {
        return new Offer() {
            @Override
            public Open addTo(Open request) {
                return request;
            }

            @Override
            public boolean isChosenBy(Opened answer) {
                return answer.stream() >= 0;
            }

            @Override
            public Sender connect(Opened answer) {
                return new QueueEnd(linkOf(peer).streams.get(answer.stream()));
            }

            @Override
            public void withdraw() {}
        };
    }

    @Override
    public Acceptance accept(LinkPeer peer, Open request) {
        streams.add(new ArrayDeque<>());
        return new Acceptance(
                new QueueEnd(streams.getLast()),
                new Opened(request.channel(), streams.size() - 1, "", RemoteMemory.NONE));
    }

    private final class QueueEnd implements Sender, Receiver {
        private final Queue<MemorySegment> stream;

        QueueEnd(Queue<MemorySegment> stream) {
            this.stream = stream;
        }

        @Override
        public boolean push(Transfer transfer) {
            return selector.progress(stream, transfer);
        }

        @Override
        public boolean pull(Transfer transfer) {
            if (stream.isEmpty()) {
                return false;
            }
            transfer.deliver(BoundMemory.BY_ADDRESS, stream.element().address(), (int) transfer.length());
            transfer.finish();
            stream.remove();
            return true;
        }

        @Override
        public void close() {}
    }

    @Override
    public Connection connect(LinkPeer peer, Consumer<String> onFailure) {
        InMemoryLink remote = linkOf(peer);
        return new Connection() {
            private boolean closed;

            @Override
            public void sendMessage(byte[] message) {
                remote.messages.add(message);
            }

            @Override
            public void sendHeartbeat(long word) {
                remote.heartbeats.add(word);
            }

            @Override
            public boolean isEstablished() {
                return true;
            }

            @Override
            public boolean isTcpOnly() {
                return false;
            }

            @Override
            public boolean isClosed() {
                return closed;
            }

            @Override
            public void close() {
                closed = true;
            }
        };
    }

    @Override
    public void ban(MemberRecord process) {}

    @Override
    public void onHeartbeat(LongConsumer handler) {
        heartbeatHandler = handler;
    }

    @Override
    public boolean hasMessages() {
        return !messages.isEmpty();
    }

    @Override
    public byte[] pollMessage() {
        return messages.poll();
    }

    @Override
    public void requestProgress() {}

    @Override
    public boolean needsProgress() {
        return true;
    }

    @Override
    public boolean progress() {
        boolean happened = !heartbeats.isEmpty();
        while (!heartbeats.isEmpty()) {
            heartbeatHandler.accept(heartbeats.remove());
        }
        return happened;
    }

    @Override
    public boolean arm() {
        return false;
    }

    @Override
    public void awaitEvent(int timeoutMillis) {}

    @Override
    public void wake() {}

    @Override
    public MemoryMapper memoryMapper() {
        return null;
    }

    @Override
    public void close() {}
}
