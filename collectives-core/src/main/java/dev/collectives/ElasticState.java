package dev.collectives;

/** The state that an {@link ElasticJob} resumes from. Every rank holds a copy in memory. */
public interface ElasticState<S> {
    /**
     * Returns this rank's copy of the last committed state. Changing the copy does not change what a recovery restores.
     */
    S get();

    /**
     * Makes rank 0's value the state of all ranks, atomically: after a failure, all resume from this state or all from
     * the one before. Every rank calls it, and once it has returned on any rank, the state is safe. An array of numbers
     * travels as it is, and anything else through the {@link ObjectCodec}. A world without a codec takes any array of
     * primitives, such as a {@code double[][]}.
     *
     * <p>With a {@code collectives.elastic.save-interval} of 0, it returns once the state is on the disk, and throws a
     * {@link CollectiveException} on all ranks if it cannot be saved.
     *
     * <p>If a spare can join a world that is below {@code collectives.cluster.max-size}, this commits and does not return. The job is then entered again.
     */
    void commit(S next);
}
