package dev.collectives.internal.link;

/** The bytes sent to one peer, by protocol, and received from it. */
@SuppressWarnings("EnumOrdinal") // A map would box on every message.
public final class Traffic {
    private final long[] bytes = new long[Protocol.values().length];

    private long received;

    public void countReceived(long more) {
        received += more;
    }

    public long received() {
        return received;
    }

    public void count(Protocol protocol, long sent) {
        bytes[protocol.ordinal()] += sent;
    }

    public long bytes(Protocol protocol) {
        return bytes[protocol.ordinal()];
    }
}
