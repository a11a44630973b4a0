package dev.collectives.internal.bootstrap;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.util.List;

/**
 * Why a world cannot form, in a shape that the coordinator can send, so that every rank throws the same exception.
 *
 * @param ranks the ranks that are the cause
 */
record JoinRefusal(Kind kind, JoinFailure failure, List<Integer> ranks) {
    /** The ordinals are on the wire. */
    enum Kind {
        ERROR,
        MISMATCH,
        TIMEOUT
    }

    static JoinRefusal error(String problem, String fix, List<Integer> ranks) {
        return new JoinRefusal(Kind.ERROR, new JoinFailure(problem, fix), ranks);
    }

    static JoinRefusal mismatch(String problem, String fix, List<Integer> ranks) {
        return new JoinRefusal(Kind.MISMATCH, new JoinFailure(problem, fix), ranks);
    }

    static JoinRefusal timeout(String problem, String fix, List<Integer> ranks) {
        return new JoinRefusal(Kind.TIMEOUT, new JoinFailure(problem, fix), ranks);
    }

    static JoinRefusal duplicate(int rank) {
        return mismatch(
                "Two processes have rank %d.".formatted(rank),
                "Give each process its own collectives.cluster.rank, and each job its own collectives.cluster.name.",
                List.of(rank));
    }

    static JoinRefusal otherSecret(int rank) {
        return error(
                "The secret of this process is not that of rank %d, or one of the two has none.".formatted(rank),
                "Give all ranks the same collectives.cluster.secret.",
                List.of(rank));
    }

    static JoinRefusal read(WireReader in) {
        return new JoinRefusal(in.constant(Kind.class), new JoinFailure(in.text(), in.text()), in.list(in::int32));
    }

    WireWriter write(WireWriter out) {
        return out.constant(kind).text(failure.problem()).text(failure.fix()).list(ranks, out::int32);
    }

    CollectiveException toException() {
        return switch (kind) {
            case ERROR -> failure.toException(ranks, null);
            case MISMATCH -> new CollectiveMismatchException(failure.message(), ranks);
            case TIMEOUT -> failure.toTimeout(ranks);
        };
    }
}
