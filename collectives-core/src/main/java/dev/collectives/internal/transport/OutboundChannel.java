package dev.collectives.internal.transport;

import dev.collectives.internal.link.CellSender;
import dev.collectives.internal.link.ChannelEnd;
import dev.collectives.internal.link.Sender;
import dev.collectives.internal.link.SharingSender;
import dev.collectives.internal.link.Transfer;
import org.jspecify.annotations.Nullable;

/** A group's channel to one peer. Transfers make no progress until both ends have agreed on a link. */
public final class OutboundChannel implements ChannelEnd {
    private final Runnable requestProgress;
    private @Nullable Sender sender;
    private boolean closed;

    OutboundChannel(Runnable requestProgress) {
        this.requestProgress = requestProgress;
    }

    /** See {@link Sender#push}. */
    public boolean push(Transfer transfer) {
        if (sender == null || closed) {
            requestProgress.run();
            return false;
        }
        return sender.push(transfer);
    }

    /** Returns the sending end if it is open, and would send a transfer in fragments that can be shared. */
    public @Nullable SharingSender sharing(Transfer transfer) {
        return !closed && sender instanceof SharingSender sharing && sharing.shares(transfer) ? sharing : null;
    }

    /** Returns the sending end if it is open, and has cells. */
    public @Nullable CellSender cells() {
        return !closed && sender instanceof CellSender cells ? cells : null;
    }

    @Override
    public void setSleeping(boolean sleeping) {
        if (sender != null && !closed) {
            sender.setSleeping(sleeping);
        }
    }

    void connect(Sender link) {
        sender = link;
        if (closed) {
            link.close();
        }
    }

    @Override
    public boolean holdsUserMemory() {
        return sender != null && sender.holdsUserMemory();
    }

    @Override
    public void close() {
        boolean wasOpen = !closed;
        closed = true;
        if (sender != null && wasOpen) {
            sender.close();
        }
    }
}
