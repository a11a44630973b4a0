package dev.collectives.internal.algorithm;

import dev.collectives.plan.GroupShape;
import dev.collectives.plan.Problem;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a problem's ranks by host. Each host's leader comes first. That is the root on the root's host, and the lowest
 * rank on any other.
 */
final class RanksByHost {
    private final Problem problem;
    private final int[] ranks;

    /** Holds the index in {@code ranks} at which each host starts. A last entry marks the end. */
    private final int[] starts;

    private @Nullable Problem leaderProblem;

    private RanksByHost(Problem problem) {
        this.problem = problem;
        GroupShape shape = problem.shape();
        starts = new int[shape.hostCount() + 1];
        for (int rank = 0; rank < shape.size(); rank++) {
            starts[shape.host(rank) + 1]++;
        }
        for (int host = 1; host < starts.length; host++) {
            starts[host] += starts[host - 1];
        }
        int[] next = starts.clone();
        ranks = new int[shape.size()];
        ranks[next[shape.host(problem.root())]++] = problem.root();
        for (int rank = 0; rank < shape.size(); rank++) {
            if (rank != problem.root()) {
                ranks[next[shape.host(rank)]++] = rank;
            }
        }
    }

    static RanksByHost of(Problem problem) {
        return new RanksByHost(problem);
    }

    int count() {
        return starts.length - 1;
    }

    int start(int host) {
        return starts[host];
    }

    int size(int host) {
        return starts[host + 1] - starts[host];
    }

    int largest() {
        return IntStream.range(0, count()).map(this::size).max().orElseThrow();
    }

    int rankAt(int position) {
        return ranks[position];
    }

    int leader(int host) {
        return ranks[starts[host]];
    }

    /** Returns a rank's index among the ranks of its host. The leader has index 0. */
    int localRank(int rank) {
        int start = start(problem.shape().host(rank));
        return IntStream.range(start, ranks.length)
                        .filter(position -> ranks[position] == rank)
                        .findFirst()
                        .orElseThrow()
                - start;
    }

    boolean areInRankOrder() {
        return IntStream.range(0, ranks.length).allMatch(position -> ranks[position] == position);
    }

    /** Returns the same operation as a problem among the leaders only. */
    Problem leaderProblem() {
        if (leaderProblem == null) {
            leaderProblem = new Problem(
                    problem.operation(),
                    GroupShape.onHosts(IntStream.range(0, count()).toArray()),
                    problem.shape().host(problem.root()),
                    problem.ordering());
        }
        return leaderProblem;
    }
}
