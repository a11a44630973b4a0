package dev.collectives.internal.link.ucx;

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

/** Sends device memory as {@link Staged} does, each fragment as soon as it has been downloaded. */
record UcxPipeline() implements SendProtocol<TaggedWriter> {
    @Override
    public Protocol name() {
        return Protocol.PIPELINE;
    }

    @Override
    public List<ProtocolCandidate<TaggedWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        return TaggedStreams.fragmentsByLength(costs, tuning).ranges().stream()
                .map(range -> new ProtocolCandidate<>(
                        this,
                        range.winner(),
                        Estimate.pipeline(
                                        range.winner(),
                                        DeviceCosts.DOWNLOAD,
                                        key.packCost(costs),
                                        Staged.wireCost(costs),
                                        key.receiveCost(costs, costs.perByteCopied()),
                                        DeviceCosts.UPLOAD)
                                .named("pipeline, in fragments of " + range.winner())
                                .within(range.from(), range.to())))
                .toList();
    }

    @Override
    public boolean progress(TaggedWriter channel, Transfer transfer, int fragmentBytes) {
        long next = transfer.fragmentLength(transfer.remaining(), fragmentBytes);
        return requireNonNull(transfer.stages()).hasDownloaded(next)
                ? channel.send(transfer, fragmentBytes, false)
                : channel.reap(transfer);
    }
}
