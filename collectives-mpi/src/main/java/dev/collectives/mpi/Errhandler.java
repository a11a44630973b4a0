package dev.collectives.mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says what an error of a communicator or a file does. The handlers are constants of {@link MPI}. */
public final class Errhandler {
    /** A communicator starts with this. Its calls throw, but {@code callErrhandler} ends the program, as MPI's default does. */
    static final Errhandler INITIAL = new Errhandler(false, true);

    private final boolean endsOnError;
    private final boolean endsOnRequest;

    Errhandler(boolean endsOnError, boolean endsOnRequest) {
        this.endsOnError = endsOnError;
        this.endsOnRequest = endsOnRequest;
    }

    /** Returns the exception to throw, unless it ends the program. */
    MPIException handle(RuntimeException error) {
        MPIException thrown = MPIException.of(error);
        if (endsOnError) {
            end(thrown);
        }
        return thrown;
    }

    <T extends @Nullable Object> T check(Supplier<T> call) throws MPIException {
        try {
            return call.get();
        } catch (RuntimeException e) {
            throw handle(e);
        }
    }

    void run(Runnable call) throws MPIException {
        try {
            call.run();
        } catch (RuntimeException e) {
            throw handle(e);
        }
    }

    void call(int errorCode) {
        if (endsOnRequest) {
            end(new MPIException(errorCode, "The program has called its error handler", null));
        }
    }

    /** It waits for no other rank, since one may be lost. */
    @SuppressWarnings("SystemExitOutsideMain")
    private static void end(MPIException error) {
        System.err.println("MPI error of class " + error.getErrorClass() + ": " + error.getMessage());
        Communicator.abortAll(error);
        System.exit(Math.clamp(error.getErrorCode(), 1, 125));
    }
}
