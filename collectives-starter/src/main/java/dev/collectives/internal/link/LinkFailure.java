package dev.collectives.internal.link;

/** A transfer cannot go on, because of the peer or the way to it. */
public final class LinkFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int worldRank;

    public LinkFailure(int worldRank, String reason) {
        super(reason);
        this.worldRank = worldRank;
    }

    public int worldRank() {
        return worldRank;
    }
}
