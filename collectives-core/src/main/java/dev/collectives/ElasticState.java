package dev.collectives;

/** What an {@link ElasticJob} resumes from. Every rank holds a copy in memory. */
public interface ElasticState<S> {
    /** This rank's copy of the last committed state. Changing it does not change what a recovery goes back to. */
    S get();

    /**
     * Makes rank 0's value the state of all, atomically: after a failure, all resume from this state or all from the one
     * before. Every rank calls it, and once it has returned on any, the state is safe. Primitive arrays travel as they
     * are, and all else through the {@link ObjectCodec}.
     *
     * <p>When a spare can fill a shrunken world, it commits and then does not return: the job is entered again.
     */
    void commit(S next);
}
