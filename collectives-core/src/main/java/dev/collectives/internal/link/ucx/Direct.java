package dev.collectives.internal.link.ucx;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Staged;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import java.util.List;

/** Lets UCX send from the user's own memory. An abort must then wait until UCX has released that memory. */
record Direct(boolean takesDeviceMemory) implements SendProtocol<TaggedWriter> {
    @Override
    public Protocol name() {
        return Protocol.DIRECT;
    }

    @Override
    public List<ProtocolCandidate<TaggedWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        if (key.memory() == SendKey.MemoryKind.UNPINNED
                || !key.contiguous()
                || (key.memory() == SendKey.MemoryKind.DEVICE && !takesDeviceMemory)) {
            return List.of();
        }
        Estimate lookup = Estimate.of(
                "finding its registration", key.memory() == SendKey.MemoryKind.SHARED ? 0 : costs.perFragment(), 0);
        Estimate receiver = key.receiveCost(costs, key.reduces() ? costs.perByteCopied() : 0);
        return inFragments(this, lookup, receiver, costs, tuning);
    }

    static List<ProtocolCandidate<TaggedWriter>> inFragments(
            SendProtocol<TaggedWriter> protocol,
            Estimate lookup,
            Estimate receiver,
            TransferCosts costs,
            Tuning tuning) {
        return Staged.fragmentsByLength(costs, tuning).ranges().stream()
                .map(range -> new ProtocolCandidate<>(
                        protocol,
                        range.winner(),
                        Estimate.pipeline(range.winner(), lookup, Staged.wireCost(TaggedStreams.WIRE, costs), receiver)
                                .named(protocol.name().label() + ", in fragments of " + range.winner())
                                .within(range.from(), range.to())))
                .toList();
    }

    @Override
    public boolean progress(TaggedWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.send(transfer, fragmentBytes, true);
    }
}
