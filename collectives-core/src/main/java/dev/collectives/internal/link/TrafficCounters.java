package dev.collectives.internal.link;

import java.util.Arrays;
import java.util.stream.Stream;

/** Counts the payload bytes to and from one peer, by link, and the sent bytes also by protocol. */
@SuppressWarnings("EnumOrdinal") // A map would box on every message.
public final class TrafficCounters {
    private static final int PROTOCOLS = Protocol.values().length;

    private final long[] sent = new long[LinkKind.values().length * PROTOCOLS];
    private final long[] received = new long[LinkKind.values().length];

    public void countSent(LinkKind link, Protocol protocol, long bytes) {
        sent[index(link, protocol)] += bytes;
    }

    public void countReceived(LinkKind link, long bytes) {
        received[link.ordinal()] += bytes;
    }

    public void add(TrafficCounters other) {
        Arrays.setAll(sent, i -> sent[i] + other.sent[i]);
        Arrays.setAll(received, i -> received[i] + other.received[i]);
    }

    public long sent(LinkKind link) {
        return Stream.of(Protocol.values())
                .mapToLong(protocol -> sent[index(link, protocol)])
                .sum();
    }

    /** Returns the bytes that a protocol has sent, over all links. */
    public long bytes(Protocol protocol) {
        return Stream.of(LinkKind.values())
                .mapToLong(link -> sent[index(link, protocol)])
                .sum();
    }

    public long received(LinkKind link) {
        return received[link.ordinal()];
    }

    public long received() {
        return Arrays.stream(received).sum();
    }

    private static int index(LinkKind link, Protocol protocol) {
        return link.ordinal() * PROTOCOLS + protocol.ordinal();
    }
}
