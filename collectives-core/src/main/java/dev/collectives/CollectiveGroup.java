package dev.collectives;

/** Some of the ranks, with an order of calls of their own. */
public interface CollectiveGroup extends CollectiveTemplate, AutoCloseable {

    /**
     * Returns all that the group took, as soon as this rank's pending calls are done. It is local and does not wait, may be
     * repeated, and is silent on a broken group.
     */
    @Override
    void close();
}
