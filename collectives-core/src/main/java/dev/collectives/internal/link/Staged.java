package dev.collectives.internal.link;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.LowerEnvelope;
import dev.collectives.internal.cost.TransferCosts;
import java.util.List;

/**
 * Sends fragments through a link's staging buffers, so that copying, sending and reducing overlap.
 *
 * @param name {@link Protocol#STAGED}, or {@link Protocol#PIPELINE} for device memory, whose fragments are each sent as
 *     soon as they have been downloaded
 * @param wire what reports call the network's part of the cost
 */
public record Staged<C extends StagingSender>(Protocol name, String wire) implements SendProtocol<C> {
    /** A receiver may post its receives before it knows the protocol, so the fragment size depends only on the length. */
    public static LowerEnvelope<Integer> fragmentsByLength(TransferCosts costs, Tuning tuning) {
        SendKey usual = new SendKey(SendKey.MemoryKind.UNPINNED, true, true, true);
        Staged<?> staged = new Staged<>(Protocol.STAGED, "");
        return new LowerEnvelope<>(
                Tuning.fragmentsUpTo(tuning.ucxFragment()).boxed().toList(),
                fragment -> staged.estimate(usual, costs, fragment));
    }

    public static Estimate wireCost(String wire, TransferCosts costs) {
        return Estimate.of(wire, costs.perUcxMessage(), costs.perUcxByte());
    }

    @Override
    public List<ProtocolCandidate<C>> candidates(SendKey key, TransferCosts costs, Tuning tuning) {
        return fragmentsByLength(costs, tuning).ranges().stream()
                .map(range -> new ProtocolCandidate<>(
                        this,
                        range.winner(),
                        estimate(key, costs, range.winner()).within(range.from(), range.to())))
                .toList();
    }

    @Override
    public boolean progress(C channel, Transfer transfer, int fragmentBytes) {
        DeviceStages stages = transfer.stages();
        boolean onHost =
                stages == null || stages.hasDownloaded(transfer.fragmentLength(transfer.remaining(), fragmentBytes));
        return onHost ? channel.stage(transfer, fragmentBytes) : channel.reap(transfer);
    }

    private Estimate estimate(SendKey key, TransferCosts costs, int fragment) {
        Estimate pack = key.packCost(costs);
        Estimate send = wireCost(wire, costs);
        Estimate receive = key.receiveCost(costs, costs.perByteCopied());
        Estimate all = name == Protocol.PIPELINE
                ? Estimate.pipeline(fragment, DeviceCosts.DOWNLOAD, pack, send, receive, DeviceCosts.UPLOAD)
                : Estimate.pipeline(fragment, pack, send, receive);
        return all.named(name.label() + ", in fragments of " + fragment);
    }
}
