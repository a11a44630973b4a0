package dev.collectives.internal.cluster;

import dev.collectives.internal.wire.Deliberation;
import java.util.List;
import java.util.stream.IntStream;

/** The members of a group that is to be succeeded, as one of them sees them. An absent one never comes back. */
public interface Voters {
    int size();

    int self();

    /** Whether a rank has left, died or fallen silent. */
    boolean isAbsent(int rank);

    /** Whether an absent rank is known to go on nowhere else. Silence is never enough for that. */
    boolean isExcused(int rank);

    /** The absent ranks whose whole process this one is done with. */
    List<Integer> lost();

    /** Makes a rank absent, because another will not talk to it. */
    void giveUp(int rank, int onTheWordOf);

    void send(int rank, Deliberation message);

    default IntStream present() {
        return IntStream.range(0, size()).filter(rank -> !isAbsent(rank));
    }

    /** Of two equal halves, the one with the lowest rank has it. */
    default boolean haveMajority() {
        int[] counted =
                IntStream.range(0, size()).filter(rank -> !isExcused(rank)).toArray();
        long twice = 2 * present().count();
        return twice > counted.length || (twice == counted.length && twice > 0 && !isAbsent(counted[0]));
    }
}
