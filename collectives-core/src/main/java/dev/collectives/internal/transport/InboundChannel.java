package dev.collectives.internal.transport;

import dev.collectives.internal.link.CellReceiver;
import dev.collectives.internal.link.ChannelEnd;
import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.wire.ControlMessage.Open;
import dev.collectives.internal.wire.ControlMessage.Opened;
import org.jspecify.annotations.Nullable;

/** A group's channel from one peer. It delivers nothing until that peer has opened it. */
public final class InboundChannel implements ChannelEnd {
    private final Runnable requestProgress;
    private @Nullable Receiver receiver;
    private @Nullable Opened answer;
    private boolean closed;

    InboundChannel(Runnable requestProgress) {
        this.requestProgress = requestProgress;
    }

    /**
     * See {@link Receiver#pull}. A failure can close the channel in the middle of a step and unmap its ring, so a
     * closed channel does nothing.
     */
    public boolean pull(Transfer transfer) {
        if (receiver == null || closed) {
            requestProgress.run();
            return false;
        }
        return receiver.pull(transfer);
    }

    /** Returns the receiving end if it is open, and has cells. */
    public @Nullable CellReceiver cells() {
        return !closed && receiver instanceof CellReceiver cells ? cells : null;
    }

    @Override
    public void setSleeping(boolean sleeping) {
        if (receiver != null && !closed) {
            receiver.setSleeping(sleeping);
        }
    }

    /** Sets the receiving end. Before it sends anything, a sender may open the channel again on another link. */
    void connect(Receiver link, @Nullable Opened opened) {
        if (receiver != null) {
            receiver.close();
        }
        receiver = link;
        answer = opened;
    }

    /** Returns the answer to a request that has connected this channel, or null if this request has not. */
    @Nullable
    Opened answerTo(Open request) {
        return answer != null && answer.channel() == request.channel() ? answer : null;
    }

    @Override
    public boolean holdsUserMemory() {
        return receiver != null && receiver.holdsUserMemory();
    }

    @Override
    public void close() {
        boolean wasOpen = !closed;
        closed = true;
        if (receiver != null && wasOpen) {
            receiver.close();
        }
    }
}
