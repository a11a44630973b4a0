package dev.collectives.internal.link.shm;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.cost.Estimate;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.SendKey;
import dev.collectives.internal.link.SendProtocol;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.view.AddressSpace;
import java.lang.invoke.VarHandle;
import java.util.List;

/** The sender says where its shared buffer is. The receiver reads it in place, and then acknowledges. */
record Lend() implements SendProtocol<RingWriter> {
    @Override
    public Protocol name() {
        return Protocol.LEND;
    }

    @Override
    public List<Offer<RingWriter>> offers(SendKey key, TransferCosts costs, Tuning tuning) {
        if (key.memory() != SendKey.MemoryKind.SHARED || !key.contiguous()) {
            return List.of();
        }
        Estimate estimate = Estimate.sum(
                "lend",
                Estimate.of("signal", costs.signal() + 2 * costs.perFragment(), 0),
                key.receiving(costs, costs.perByteRead()),
                Estimate.of("acknowledgement", costs.signal() + (key.blocking() ? 0 : costs.wake()), 0));
        return List.of(new Offer<>(this, 0, estimate.within(1, Long.MAX_VALUE)));
    }

    @Override
    public boolean progress(RingWriter channel, Transfer transfer, int fragmentBytes) {
        return channel.lent ? takeBack(channel, transfer) : channel.hasFreeCell() && lend(channel, transfer);
    }

    /** The fence puts this before any write of the user's to a buffer that is still lent. */
    @Override
    public void abort(RingWriter channel) {
        AddressSpace.setRelease(channel.ring.revoked(), 1);
        VarHandle.fullFence();
    }

    private static boolean lend(RingWriter channel, Transfer transfer) {
        int slot = channel.loans.slotOf(requireNonNull(transfer.memory().allocation()));
        if (slot == Loans.NOT_ATTACHED) {
            transfer.fallBackToCopy();
            return true;
        }
        AddressSpace.set(channel.body(), slot);
        AddressSpace.set(channel.body() + 8, transfer.address());
        AddressSpace.set(channel.body() + 16, transfer.length());
        channel.publish(transfer, Ring.LEND, 0, 0);
        channel.lent = true;
        return true;
    }

    private static boolean takeBack(RingWriter channel, Transfer transfer) {
        if (!channel.isDrained()) {
            return false;
        }
        channel.lent = false;
        if (channel.lastWasRefused()) {
            channel.loans.refused(requireNonNull(transfer.memory().allocation()));
            transfer.fallBackToCopy();
        } else {
            channel.traffic.count(Protocol.LEND, transfer.length());
            transfer.advance(transfer.length());
            transfer.finish();
        }
        return true;
    }
}
