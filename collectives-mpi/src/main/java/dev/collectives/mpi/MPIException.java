package dev.collectives.mpi;

import java.util.function.Supplier;

/** A call has failed. Its cause is the template's own exception, if there was one. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    public MPIException(String message) {
        super(message);
    }

    public MPIException(Throwable cause) {
        super(cause.getMessage(), cause);
    }

    static <T> T wrap(Supplier<T> call) throws MPIException {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw new MPIException(e);
        }
    }
}
