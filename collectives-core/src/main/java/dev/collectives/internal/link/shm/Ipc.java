package dev.collectives.internal.link.shm;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.DeviceCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import java.util.List;

/**
 * Lets the receiver copy from the sender's device memory, on the device. It is {@link ZeroCopy} with an {@link IpcOffer}
 * in place of a slot, and has the same acknowledgement, refusal and revocation. The receiver refuses if it would have to
 * reduce, if its own memory is on the host, or if it cannot open the handle. The send then takes the pipeline.
 */
record Ipc() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.IPC;
    }

    @Override
    public List<ProtocolCandidate<RingWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        if (!key.contiguous()) {
            return List.of();
        }
        Estimate estimate = Estimate.sum(
                "ipc",
                Estimate.of("offer", costs.signal() + 2 * BufferedCopy.handlingNanos(costs), 0),
                DeviceCosts.ON_DEVICE,
                Estimate.of("acknowledgement", costs.signal() + (key.blocking() ? 0 : costs.wake()), 0));
        return List.of(new ProtocolCandidate<>(this, 0, estimate.within(1, Long.MAX_VALUE)));
    }

    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.zeroCopyInFlight
                ? ZeroCopy.pollAcknowledgement(channel, transfer, Protocol.IPC)
                : offer(channel, transfer);
    }

    private static boolean offer(RingWriter channel, Transfer transfer) {
        if (!channel.hasFreeCell()) {
            return false;
        }
        IpcOffer offer = channel.mappings.opensDeviceMemory()
                ? IpcOffer.of(requireNonNull(requireNonNull(transfer.stages()).run()))
                : null;
        if (offer == null) {
            transfer.fallBackToCopy();
            return true;
        }
        long address = channel.reserve(IpcOffer.BYTES);
        if (address == 0) {
            return false;
        }
        offer.write(address);
        AddressSpace.set(channel.body(), RingLayout.DEVICE_SLOT);
        channel.publishReserved(transfer.signature(), RingLayout.ZERO_COPY, 0, channel.body() + 8);
        channel.zeroCopyInFlight = true;
        return true;
    }
}
