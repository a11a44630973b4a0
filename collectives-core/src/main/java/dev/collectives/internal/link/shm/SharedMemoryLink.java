package dev.collectives.internal.link.shm;

import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Link;
import dev.collectives.internal.link.LinkFailure;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.LinkPeer;
import dev.collectives.internal.link.MemoryMapper;
import dev.collectives.internal.link.ProtocolSelector;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import dev.collectives.internal.wire.ControlMessage.RemoteMemory;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.ucx.UcxAttachment;
import dev.collectives.ucx.UcxException;
import dev.collectives.ucx.UcxMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The link between ranks on one host. Each channel has a ring, which lies in the sender's {@link RingPool}. For a
 * peer of a release without pools, the sender allocates each ring by itself.
 *
 * <p>The receiver answers with a {@link RingProbe} page of its own memory, and the sender keeps the ring only if it can
 * map that page. So a pair uses rings only if each rank can map the other's memory, and the result does not depend on
 * which rank opens a channel first.
 */
public final class SharedMemoryLink implements Link {
    private static final int LOOPBACK_BYTES = 128 << 10;

    private final MemberRecord self;
    private final Tuning tuning;
    private final ProtocolSelector<RingWriter> selector;
    private final Function<LinkPeer, MappingTable> mappings;
    private final RingProbe probe = new RingProbe();
    private final AttachedPools attachedPools = new AttachedPools();
    private final long poolBytes;

    /** It is allocated for the first ring, and the mapper frees it. */
    private @Nullable RingPool pool;

    private RemoteMemory poolMemory = RemoteMemory.NONE;

    /** Null if this process does not share memory. It then has rings only to itself. */
    private final @Nullable MemoryMapper mapper;

    /** Both ends of a channel from this rank to itself. Close the sender first, because the receiver frees the ring. */
    public record Loopback(Sender sender, Receiver receiver) {}

    public SharedMemoryLink(
            MemberRecord self,
            @Nullable MemoryMapper mapper,
            Function<LinkPeer, MappingTable> mappings,
            Tuning tuning,
            TransferCosts costs,
            long poolBytes) {
        this.poolBytes = poolBytes;
        this.self = self;
        this.mapper = self.sharesMemory() ? mapper : null;
        this.mappings = mappings;
        this.tuning = tuning;
        selector = new ProtocolSelector<>(RingWriter.PROTOCOLS, costs, tuning);
    }

    @Override
    public LinkKind kind() {
        return LinkKind.SHARED_MEMORY;
    }

    @Override
    public ProtocolSelector<?> selector() {
        return selector;
    }

    @Override
    public @Nullable Offer offer(LinkPeer peer) {
        if (mapper == null
                || !peer.member().sharesMemory()
                || !peer.member().placement().sharesMemoryWith(self.placement())) {
            return null;
        }
        try {
            return peer.shares(Feature.POOLED_RINGS) ? new PooledOffer(peer, mapper) : new UnpooledOffer(peer, mapper);
        } catch (UcxException e) {
            throw new LinkFailure(peer.id(), String.valueOf(e.getMessage()));
        }
    }

    @Override
    public @Nullable Acceptance accept(LinkPeer peer, Open request) {
        if (mapper == null || !request.ring().exists()) {
            return null;
        }
        try {
            RemoteMemory page = peer.shares(Feature.MUTUAL_RINGS) ? probe.own(mapper) : RemoteMemory.NONE;
            RingReader reader = request.place().exists()
                    ? pooledReader(mapper, peer, request)
                    : unpooledReader(mapper, peer, request);
            return new Acceptance(reader, new Opened(request.channel(), Opened.RING, "", page));
        } catch (UcxException e) {
            throw new LinkFailure(peer.id(), String.valueOf(e.getMessage()));
        }
    }

    private RingReader pooledReader(MemoryMapper through, LinkPeer peer, Open request) {
        AttachedPools.AttachedPool theirs = attachedPools.attach(through, peer, request);
        long offset = request.place().offset();
        if (offset < 0 || offset > theirs.memory.byteSize() - RingLayout.bytesFor(request.cells(), 0)) {
            throw new LinkFailure(peer.id(), "its ring lies outside its pool");
        }
        RingLayout ring = new RingLayout(theirs.memory.address() + offset, request.cells(), 0);
        theirs.retain();
        return new RingReader(ring, theirs.memory.address(), theirs.memory.byteSize(), ringPeer(peer), theirs::release);
    }

    private RingReader unpooledReader(MemoryMapper through, LinkPeer peer, Open request) {
        UcxAttachment memory =
                through.attach(peer, request.ring().address(), request.ring().key());
        RingLayout ring = new RingLayout(memory.address(), request.cells(), request.ringBytes());
        return new RingReader(ring, ringPeer(peer), memory::close);
    }

    @Override
    public void gone(LinkPeer peer) {
        attachedPools.gone(peer);
        probe.forget(peer);
        if (pool != null) {
            pool.gone(peer);
        }
    }

    @Override
    public void forget(LinkPeer peer) {
        gone(peer);
    }

    private RingPeer ringPeer(LinkPeer peer) {
        return new RingPeer(peer.id(), mappings.apply(peer), peer.traffic(), peer::wake);
    }

    private RingPool pool(MemoryMapper owner) {
        if (pool == null) {
            UcxMemory memory = owner.allocate(poolBytes);
            poolMemory = new RemoteMemory(memory.address(), memory.key());
            pool = new RingPool(memory.address(), poolBytes, tuning);
        }
        return pool;
    }

    /** Opens a channel from this rank to itself, through a ring in private memory. Its traffic is not counted. */
    @SuppressWarnings("MustBeClosedChecker") // The reader closes the arena.
    public Loopback openLoopback(int ownId) {
        Arena arena = Arena.ofShared();
        MemorySegment memory =
                arena.allocate(RingLayout.bytesFor(tuning.ringCells(), LOOPBACK_BYTES), RingLayout.CACHE_LINE);
        RingLayout ring = new RingLayout(AddressSpace.addressOf(memory), tuning.ringCells(), LOOPBACK_BYTES);
        return new Loopback(
                new RingWriter(ring, selector, RingPeer.local(ownId), () -> {}),
                new RingReader(ring, RingPeer.local(ownId), () -> {
                    try {
                        arena.close();
                    } finally {
                        Reference.reachabilityFence(memory);
                    }
                }));
    }

    private abstract class RingOffer implements Offer {
        final LinkPeer peer;
        private final MemoryMapper owner;

        RingOffer(LinkPeer peer, MemoryMapper owner) {
            this.peer = peer;
            this.owner = owner;
        }

        abstract RingWriter newWriter();

        @Override
        public final boolean isChosenBy(Opened answer) {
            return answer.stream() == Opened.RING;
        }

        @Override
        public final Sender connect(Opened answer) {
            // A peer that has left has freed its page. That does not show that rings fail.
            if (answer.probe().exists() && !peer.isGone()) {
                probe.requireMappable(owner, peer, answer.probe());
            }
            return newWriter();
        }
    }

    private final class PooledOffer extends RingOffer {
        private final RingPool.Slot slot;

        PooledOffer(LinkPeer peer, MemoryMapper owner) {
            super(peer, owner);
            slot = pool(owner).take(peer);
        }

        @Override
        public Open addTo(Open request) {
            return request.withRing(poolMemory, slot.place());
        }

        @Override
        RingWriter newWriter() {
            return new RingWriter(slot, selector, ringPeer(peer));
        }

        @Override
        public void withdraw() {
            slot.retire();
        }

        @Override
        public void declined() {
            slot.release();
        }
    }

    private final class UnpooledOffer extends RingOffer {
        private final UcxMemory memory;
        private final RingLayout ring;

        UnpooledOffer(LinkPeer peer, MemoryMapper owner) {
            super(peer, owner);
            memory = owner.allocate(RingLayout.bytesFor(tuning.ringCells(), tuning.ringBytes()));
            ring = new RingLayout(memory.address(), tuning.ringCells(), tuning.ringBytes()).cleared();
        }

        @Override
        public Open addTo(Open request) {
            return request.withRing(new RemoteMemory(memory.address(), memory.key()), ControlMessage.PoolPlace.NONE);
        }

        @Override
        RingWriter newWriter() {
            return new RingWriter(ring, selector, ringPeer(peer), memory::close);
        }

        @Override
        public void withdraw() {
            memory.close();
        }
    }
}
