package dev.collectives.internal.transport;

import dev.collectives.internal.link.Receiver;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.link.ucx.TaggedChannel;
import org.jspecify.annotations.Nullable;

/** A group's channel from one peer. Nothing comes until that peer has opened it. */
public final class Inbound {
    private final Runnable askForProgress;
    private @Nullable Receiver receiver;
    private boolean closed;

    Inbound(Runnable askForProgress) {
        this.askForProgress = askForProgress;
    }

    /** See {@link Receiver#pull}. A failure can close it in the middle of a step, after which its memory is gone. */
    public boolean pull(Transfer transfer) {
        if (receiver == null || closed) {
            askForProgress.run();
            return false;
        }
        return receiver.pull(transfer);
    }

    /** A sender may open it again before it has sent anything, to change the link. */
    void connect(Receiver link) {
        if (receiver != null) {
            receiver.close();
        }
        receiver = link;
    }

    boolean holdsUserMemory() {
        return receiver instanceof TaggedChannel channel && channel.holdsUserMemory();
    }

    void close() {
        if (receiver != null && !closed) {
            receiver.close();
        }
        closed = true;
    }
}
