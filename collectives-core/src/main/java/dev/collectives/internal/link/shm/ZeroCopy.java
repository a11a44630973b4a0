package dev.collectives.internal.link.shm;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * Lets the receiver read the sender's shared buffer in place.
 *
 * <p>The receiver must first have attached the buffer, which the sender requests once the buffer has been used a few
 * times. Until then, the send falls back to a copy. For an attached buffer, the sender publishes a descriptor in the
 * ring: the buffer's slot, an address and a length. The receiver reads the data through its mapping and consumes the
 * cell, which is the acknowledgement. Only then does the send finish. If the receiver has evicted the mapping, it marks
 * the message as refused, and the sender sends it again by copy. If the sender closes first, it sets the ring's {@code
 * revoked} word. The receiver checks that word after it has read the data, and fails if it is set, because the user may
 * have changed the buffer during the read.
 */
record ZeroCopy() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.LEND;
    }

    @Override
    public List<ProtocolCandidate<RingWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        if (key.memory() != SendKey.MemoryKind.SHARED || !key.contiguous()) {
            return List.of();
        }
        Estimate estimate = Estimate.sum(
                "lend",
                Estimate.of("signal", costs.signal() + 2 * BufferedCopy.handlingNanos(costs), 0),
                key.receiveCost(costs, costs.perByteRead()),
                Estimate.of("acknowledgement", costs.signal() + (key.blocking() ? 0 : costs.wake()), 0));
        return List.of(new ProtocolCandidate<>(this, 0, estimate.within(1, Long.MAX_VALUE)));
    }

    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.zeroCopyInFlight
                ? pollAcknowledgement(channel, transfer, Protocol.LEND)
                : channel.hasFreeCell() && publishDescriptor(channel, transfer);
    }

    /** The fence orders the revocation before any write by the user to a buffer that the peer is still reading. */
    @Override
    public void abort(RingWriter channel) {
        AddressSpace.setRelease(channel.ring.revoked(), 1);
        VarHandle.fullFence();
    }

    private static boolean publishDescriptor(RingWriter channel, Transfer transfer) {
        int slot = channel.mappings.slotOf(requireNonNull(transfer.memory().allocation()));
        if (slot == MappingTable.NOT_ATTACHED) {
            transfer.fallBackToCopy();
            return true;
        }
        AddressSpace.set(channel.body(), slot);
        AddressSpace.set(channel.body() + 8, transfer.address());
        AddressSpace.set(channel.body() + 16, transfer.length());
        channel.publish(transfer.signature(), RingLayout.ZERO_COPY, 0, 0);
        channel.zeroCopyInFlight = true;
        return true;
    }

    static boolean pollAcknowledgement(RingWriter channel, Transfer transfer, Protocol protocol) {
        if (!channel.isDrained()) {
            return false;
        }
        channel.zeroCopyInFlight = false;
        if (channel.lastWasRefused()) {
            if (protocol == Protocol.LEND) {
                channel.mappings.refused(requireNonNull(transfer.memory().allocation()));
            }

            transfer.fallBackToCopy();
        } else {
            channel.traffic.countSent(LinkKind.SHARED_MEMORY, protocol, transfer.length());
            transfer.advance(transfer.length());
            transfer.finish();
        }
        return true;
    }
}
