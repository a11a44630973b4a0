package dev.collectives.internal.engine.fault;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Transport;

/** Takes the user's buffers back from a failed group's links. A call may throw only when nothing can touch them. */
public final class BufferReclaimer {
    private final Transport transport;
    private final GroupChannels channels;
    private final Ticker ticker;
    private boolean started;
    private long startedAt;

    public BufferReclaimer(Transport transport, GroupChannels channels, Ticker ticker) {
        this.transport = transport;
        this.channels = channels;
        this.ticker = ticker;
    }

    /** Returns true once the links have released all buffers. Disconnects a peer that keeps one too long. */
    public boolean poll() {
        channels.closeChannels();
        int[] peers = channels.peersHoldingUserMemory();
        if (!started) {
            started = true;
            startedAt = ticker.nanos();
        } else if (ticker.nanos() - startedAt > Timeouts.BUFFER_RELEASE.toNanos()) {
            for (int peer : peers) {
                transport.peer(peer).disconnect("it does not answer");
            }
        }
        return peers.length == 0;
    }

    /** Closes the connections that hold a buffer, without waiting. If there are none, it allocates nothing. */
    public void reclaimNow() {
        if (channels.holdsUserMemory()) {
            channels.closeChannels();
            for (int peer : channels.peersHoldingUserMemory()) {
                transport.peer(peer).disconnectNow("this rank has met a lasting error");
            }
        }
    }
}
