package dev.collectives;

import java.util.List;

/** The processes that make up the world, which change when it recovers. Each method but {@link #versions} waits until the world has formed. */
public interface CollectiveCluster {
    /** 1 for the first world, and one more with each recovery. */
    long epoch();

    /** The ranks of the present epoch, in order. A lost one is among them until the world has recovered. */
    List<ClusterMember> members();

    /** What this process runs. Other ranks may run other versions. */
    CollectiveVersions versions();

    /**
     * Forms the world anew from its survivors and from spares, also when nobody has died. Every survivor calls it. It
     * waits up to {@code collectives.cluster.join-timeout} for a full world, and then goes on with {@code min-size} or more.
     *
     * <p>The injected template and the named groups then work again. Other groups and all persistent calls are closed.
     * Ranks keep their numbers at full size, and close up in order below it.
     *
     * @throws CollectiveTimeoutException if too few ranks came, or a survivor did not call it; it may be called again
     * @throws PeerFailedException if this rank's side has no majority, or the others have given it up; that is final
     */
    void recover();
}
