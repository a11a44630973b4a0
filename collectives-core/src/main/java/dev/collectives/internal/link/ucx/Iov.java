package dev.collectives.internal.link.ucx;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import java.util.List;

/** Gives UCX the runs of a scattered view, in place of packing them. Like {@link Direct}, it lends the user's memory. */
record Iov() implements SendProtocol<TaggedWriter> {
    @Override
    public Protocol name() {
        return Protocol.IOV;
    }

    @Override
    public List<ProtocolCandidate<TaggedWriter>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        if (key.runBytes() == 0) {
            return List.of();
        }
        Estimate lookups = Estimate.of(
                "finding each run's registration", costs.perFragment(), costs.perFragment() / key.runBytes());
        return Direct.inFragments(this, lookups, key.receiveCost(costs, costs.perByteCopied()), costs, tuning);
    }

    @Override
    public boolean progress(TaggedWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.send(transfer, fragmentBytes, true);
    }
}
