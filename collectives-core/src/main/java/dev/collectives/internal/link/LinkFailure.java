package dev.collectives.internal.link;

/** A transfer cannot go on, because of the peer or the way to it. */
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
