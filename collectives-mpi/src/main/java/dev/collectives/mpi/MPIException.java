package dev.collectives.mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A call has failed. Its cause is the template's own exception, if there was one. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorClass;

    public MPIException(String message) {
        this(MPI.ERR_OTHER, message, null);
    }

    public MPIException(Throwable cause) {
        this(MPI.ERR_OTHER, cause.getMessage(), cause);
    }

    MPIException(int errorClass, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    /** Returns one of the constants {@code MPI.ERR_*}. */
    public int getErrorClass() {
        return errorClass;
    }

    /** Each class has one code, which equals it. The message has the details. */
    public int getErrorCode() {
        return errorClass;
    }

    /** Runs a call that belongs to no communicator or file, and so has no error handler. */
    static <T extends @Nullable Object> T wrap(Supplier<T> call) throws MPIException {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw of(e);
        }
    }

    static MPIException of(RuntimeException e) {
        return new MPIException(Failure.classOf(e), e.getMessage(), e instanceof Failure ? e.getCause() : e);
    }
}
