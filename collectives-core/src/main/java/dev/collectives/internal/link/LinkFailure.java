package dev.collectives.internal.link;

/**
 * Thrown when a channel cannot be opened or a transfer cannot continue, because the peer or the connection to it has
 * failed.
 */
public final class LinkFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int peerId;
    private final String reason;

    public LinkFailure(int peerId, String reason) {
        super(reason);
        this.peerId = peerId;
        this.reason = reason;
    }

    public int peerId() {
        return peerId;
    }

    public String reason() {
        return reason;
    }
}
