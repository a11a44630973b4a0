package dev.collectives;

/** A subset of the ranks, with its own order of calls. */
public interface CollectiveGroup extends CollectiveTemplate, AutoCloseable {

    /**
     * Releases the group's resources as soon as this rank's pending calls are done. It is local and does not wait. It
     * may be called again, and does not throw on a broken group.
     */
    @Override
    void close();
}
