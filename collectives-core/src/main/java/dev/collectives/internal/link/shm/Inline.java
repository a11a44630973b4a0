package dev.collectives.internal.link.shm;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.LinkKind;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import java.util.List;

/** Sends a short payload in the same cache line as its header. */
record Inline() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.INLINE;
    }

    @Override
    public List<ProtocolCandidate<RingWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        Estimate estimate = Estimate.sum(
                "inline", Estimate.of("signal", costs.signal(), 0), key.packCost(costs), key.receiveCost(costs, 0));
        return List.of(new ProtocolCandidate<>(this, 0, estimate.within(0, RingLayout.INLINE_BYTES)));
    }

    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        if (!channel.hasFreeCell()) {
            return false;
        }
        long bytes = transfer.length();
        if (bytes > 0) {
            transfer.copyTo(channel.body(), bytes);
        }
        channel.publish(transfer.signature(), RingLayout.INLINE, bytes, 0);
        channel.traffic.countSent(LinkKind.SHARED_MEMORY, Protocol.INLINE, bytes);
        transfer.finish();
        return true;
    }
}
