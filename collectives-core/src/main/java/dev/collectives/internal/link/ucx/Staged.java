package dev.collectives.internal.link.ucx;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import java.util.List;

/** Sends fragments through registered staging buffers, so that copying, sending and reducing overlap. */
record Staged() implements SendProtocol<TaggedWriter> {
    @Override
    public Protocol name() {
        return Protocol.STAGED;
    }

    @Override
    public List<ProtocolCandidate<TaggedWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        return TaggedStreams.fragmentsByLength(costs, tuning).ranges().stream()
                .map(range -> new ProtocolCandidate<>(
                        this,
                        range.winner(),
                        estimate(key, costs, range.winner()).within(range.from(), range.to())))
                .toList();
    }

    @Override
    public boolean progress(TaggedWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.send(transfer, fragmentBytes, false);
    }

    static Estimate estimate(SendKey key, TransferCosts costs, int fragment) {
        return Estimate.pipeline(
                        fragment, key.packCost(costs), wireCost(costs), key.receiveCost(costs, costs.perByteCopied()))
                .named("staged, in fragments of " + fragment);
    }

    static Estimate wireCost(TransferCosts costs) {
        return Estimate.of("UCX", costs.perUcxMessage(), costs.perUcxByte());
    }
}
