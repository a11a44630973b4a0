package dev.collectives;

/** Some of the ranks, with an order of calls of their own. */
public interface CollectiveGroup extends CollectiveTemplate, AutoCloseable {

    /**
     * Lets this rank's pending collective calls finish, then returns all that the group took. It is local, may be
     * repeated, and is silent on a broken group. Sends and receives that are still pending fail.
     */
    @Override
    void close();
}
