package dev.collectives.internal.link.socket;

import dev.collectives.internal.link.ChannelEnd;
import dev.collectives.internal.link.TrafficCounters;

/**
 * One end of a channel on a {@link SocketConnection}.
 *
 * <p>A rank reads all that arrives, so that one stream never holds up another, nor a control message. A window bounds
 * what it may have to keep: the sender stays within that, and the receiver returns it in credits as it takes the data.
 */
abstract sealed class StreamEnd implements ChannelEnd permits StreamWriter, StreamReader {
    static final int WINDOW_BYTES = 2 << 20;

    /** A frame takes memory even if it is empty. */
    private static final int MIN_CHARGED_BYTES = 1024;

    final SocketConnection connection;
    final int stream;
    final TrafficCounters traffic;

    /** How much of the window the sender may still use, as far as this end knows. */
    long window = WINDOW_BYTES;

    StreamEnd(SocketConnection connection, int stream, TrafficCounters traffic) {
        this.connection = connection;
        this.stream = stream;
        this.traffic = traffic;
    }

    static int charge(int payloadBytes) {
        return Math.max(MIN_CHARGED_BYTES, payloadBytes);
    }
}
