package dev.collectives.internal.link.shm;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sends through the ring's data area. The sender copies in one fragment at a time, while the receiver copies or reduces
 * earlier fragments straight out of the ring. If the send has a reply, the receiver leaves that in each fragment's place.
 */
record BufferedCopy() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.COPY;
    }

    @Override
    public List<ProtocolCandidate<RingWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        Estimate handling = Estimate.of("handling", handlingNanos(costs), 0);
        Estimate sender = Estimate.sum("sender", handling, key.packCost(costs));
        Estimate receiver = Estimate.sum(
                "receiver",
                Stream.concat(Stream.of(handling), key.receiveCost(costs, costs.perByteRead()).parts().stream())
                        .toList());
        return Tuning.fragmentsUpTo(tuning.ringFragment())
                .mapToObj(fragment -> new ProtocolCandidate<>(
                        this,
                        fragment,
                        Estimate.sum(
                                        "copy, in fragments of " + fragment,
                                        Estimate.of("signal", costs.signal(), 0),
                                        Estimate.pipeline(fragment, sender, receiver))
                                .within(1, Long.MAX_VALUE)))
                .toList();
    }

    /** Each end waits for a fragment's cell, and then for its first lines, before the processor fetches ahead. */
    static double handlingNanos(TransferCosts costs) {
        return costs.perFragment() + 2 * costs.signal();
    }

    /** Sends only one fragment, so that this rank's receives make progress between fragments. */
    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        Transfer reply = transfer.reply();
        // Short fragments only serve to keep both ends busy, which a rank that collects replies is anyway.
        int fragment = reply == null ? fragmentBytes : channel.maxFragmentBytes();
        boolean sent = transfer.remaining() > 0 && channel.hasFreeCell() && channel.copyFragment(transfer, fragment);
        boolean collected = reply != null && channel.collect(reply);
        if ((reply == null ? transfer : reply).remaining() == 0) {
            transfer.finish();
            if (reply != null) {
                reply.finish();
            }
        }
        return sent || collected;
    }
}
