package dev.collectives.mpi;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. A buffer is an array of a primitive type or a {@link java.nio.Buffer}, which is read from its start in
 * this machine's byte order, whatever its position.
 */
public class Comm extends ReductionCalls {
    Comm(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public final int getRank() throws MPIException {
        return MPIException.wrap(this::rank);
    }

    public final int getSize() throws MPIException {
        return MPIException.wrap(this::size);
    }

    public Comm dup() throws MPIException {
        return MPIException.wrap(() -> new Comm(group().duplicate()));
    }

    public final void free() throws MPIException {
        if (!(MPIException.wrap(this::group) instanceof CollectiveGroup own)) {
            throw new MPIException("COMM_WORLD cannot be freed");
        }
        own.close();
        setGroup(null);
    }

    /** Fails the other ranks' calls, and ends this process with that status. */
    public final void abort(int status) throws MPIException {
        abortAll(new MPIException("abort(" + status + ")"));
        System.exit(status);
    }
}
