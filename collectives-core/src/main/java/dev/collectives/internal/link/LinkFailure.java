package dev.collectives.internal.link;

/** Thrown when a transfer cannot continue, because the peer or the connection to it has failed. */
public final class LinkFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int peerId;

    public LinkFailure(int peerId, String reason) {
        super(reason);
        this.peerId = peerId;
    }

    public int peerId() {
        return peerId;
    }
}
