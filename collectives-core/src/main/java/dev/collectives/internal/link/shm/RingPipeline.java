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
import java.util.List;

/** Sends device memory through the ring, each fragment as soon as it has been downloaded. */
record RingPipeline() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.PIPELINE;
    }

    @Override
    public List<ProtocolCandidate<RingWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        Estimate ring = Estimate.of("ring", BufferedCopy.handlingNanos(costs), costs.perByteCopied());
        Estimate receiver = key.receiveCost(costs, costs.perByteRead());
        return Tuning.fragmentsUpTo(tuning.ringFragment())
                .mapToObj(fragment -> new ProtocolCandidate<>(
                        this,
                        fragment,
                        Estimate.pipeline(fragment, DeviceCosts.DOWNLOAD, ring, receiver, DeviceCosts.UPLOAD)
                                .named("pipeline, in fragments of " + fragment)
                                .within(0, Long.MAX_VALUE)))
                .toList();
    }

    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        boolean sent = requireNonNull(transfer.stages())
                        .hasDownloaded(transfer.fragmentLength(transfer.remaining(), fragmentBytes))
                && channel.hasFreeCell()
                && channel.copyFragment(transfer, fragmentBytes);
        if (transfer.remaining() == 0) {
            transfer.finish();
        }
        return sent;
    }
}
