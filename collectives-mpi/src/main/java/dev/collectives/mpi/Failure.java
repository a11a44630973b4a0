package dev.collectives.mpi;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.engine.p2p.MatchingEngine;
import org.jspecify.annotations.Nullable;

/** An error whose class is known. It is unchecked, so that it passes through the template, and leaves as an {@link MPIException}. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int errorClass;

    Failure(int errorClass, String message) {
        this(errorClass, message, null);
    }

    Failure(int errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    static int classOf(RuntimeException e) {
        String message = String.valueOf(e.getMessage());
        return switch (e) {
            case Failure failure -> failure.errorClass;
            case PeerFailedException _ -> MPI.ERR_PROC_ABORTED;
            case CollectiveMismatchException _ when !message.contains(MatchingEngine.DOES_NOT_FIT) -> MPI.ERR_NOT_SAME;
            case CollectiveMismatchException _ ->
                message.contains(MatchingEngine.ANOTHER_TYPE) ? MPI.ERR_TYPE : MPI.ERR_TRUNCATE;
            case IllegalArgumentException _,
                    IndexOutOfBoundsException _,
                    NullPointerException _,
                    ArithmeticException _ -> MPI.ERR_ARG;
            default -> MPI.ERR_OTHER;
        };
    }

    static int requireRank(int rank, int size, int errorClass, String role) {
        if (rank < 0 || rank >= size) {
            throw new Failure(
                    errorClass, "The %s is %d, but the group has ranks 0 to %d".formatted(role, rank, size - 1));
        }
        return rank;
    }

    static long requireCount(long count) {
        if (count < 0) {
            throw new Failure(MPI.ERR_COUNT, "A count is 0 or more, but got " + count);
        }
        return count;
    }
}
