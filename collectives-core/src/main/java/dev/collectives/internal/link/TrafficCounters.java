package dev.collectives.internal.link;

/** Counts the bytes that were sent to one peer, by protocol, and the bytes that were received from it. */
@SuppressWarnings("EnumOrdinal") // A map would box on every message.
public final class TrafficCounters {
    private final long[] bytes = new long[Protocol.values().length];

    private long receivedByRing;
    private long receivedByUcx;

    public void countReceived(boolean byRing, long more) {
        if (byRing) {
            receivedByRing += more;
        } else {
            receivedByUcx += more;
        }
    }

    public long received() {
        return receivedByRing + receivedByUcx;
    }

    public long received(boolean byRing) {
        return byRing ? receivedByRing : receivedByUcx;
    }

    public long sent(boolean byRing) {
        return byRing
                ? bytes(Protocol.INLINE) + bytes(Protocol.COPY) + bytes(Protocol.LEND)
                : bytes(Protocol.DIRECT) + bytes(Protocol.STAGED);
    }

    public void countSent(Protocol protocol, long sent) {
        bytes[protocol.ordinal()] += sent;
    }

    public long bytes(Protocol protocol) {
        return bytes[protocol.ordinal()];
    }
}
