package dev.collectives;

import java.util.List;

/**
 * The processes that make up the world, which change when it recovers. Inject it, or get it from {@link
 * CollectiveWorld#cluster}. Each method but {@link #versions} waits until the world has formed.
 */
public interface CollectiveCluster {
    /** Returns 1 for the first world, and one more after each recovery. */
    long epoch();

    /** Returns the ranks of the current epoch, in order. A lost rank is among them until the world has recovered. */
    List<ClusterMember> members();

    /** Returns the versions that this process runs. Other ranks may run other versions. */
    CollectiveVersions versions();

    /**
     * Forms the world again from its survivors and from spares, even if no rank has died. Every survivor calls it. It
     * waits up to {@code collectives.cluster.join-timeout} for a full world, and then continues with {@code min-size}
     * ranks or more. It takes in waiting spares up to {@code max-size}.
     *
     * <p>The world's template and the named groups then work again. Other groups and all persistent calls are closed.
     * At full size, ranks keep their numbers. In a smaller world they are renumbered in their old order.
     *
     * @throws CollectiveTimeoutException if too few ranks came, or a survivor did not call it; it may be called again
     * @throws PeerFailedException if this rank's side has no majority, or the others have evicted it; that is final
     */
    void recover();
}
