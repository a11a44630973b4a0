package dev.collectives.internal.engine.fault;

import dev.collectives.internal.wire.ConsensusMessage;
import java.util.List;
import java.util.stream.IntStream;

/** One rank's view of which members of a group take part in an {@link Agreement}. An absent rank never comes back. */
public interface MembershipView {
    int size();

    int self();

    /** Returns whether a rank has left, died or fallen silent. */
    boolean isAbsent(int rank);

    /**
     * Returns the ranks that count toward a quorum, in ascending order. A rank that has certainly died or left without
     * voting elsewhere does not count. Silence never proves that.
     */
    IntStream voters();

    /** Returns the absent ranks whose process this rank will never talk to again. */
    List<Integer> lost();

    /** Makes a rank absent, because {@code reporter} cannot reach it. */
    void evict(int rank, int reporter);

    void send(int rank, ConsensusMessage message);

    default IntStream present() {
        return IntStream.range(0, size()).filter(rank -> !isAbsent(rank));
    }

    /**
     * Returns whether the present ranks are a majority of the voters. Of two equal halves, the one with the lowest rank
     * wins.
     */
    default boolean hasMajority() {
        int[] counted = voters().toArray();
        long twice = 2 * present().count();
        return twice > counted.length || (twice == counted.length && twice > 0 && !isAbsent(counted[0]));
    }
}
