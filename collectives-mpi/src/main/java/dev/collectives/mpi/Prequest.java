package dev.collectives.mpi;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A send or a receive that can be started again whenever it is not active. */
public final class Prequest extends Request {
    private @Nullable Supplier<Pending> call;

    Prequest(Supplier<Pending> call, Supplier<Errhandler> errhandler) {
        super(null, errhandler);
        this.call = call;
    }

    public void start() throws MPIException {
        activate(errhandler.get().check(() -> {
            if (call == null || isActive()) {
                throw new Failure(
                        MPI.ERR_REQUEST, "This request has been freed, or its last start has not been waited for");
            }
            return call.get();
        }));
    }

    public static void startAll(Prequest[] requests) throws MPIException {
        for (Prequest request : requests) {
            request.start();
        }
    }

    @Override
    boolean canStart() {
        return call != null;
    }

    @Override
    void forget() {
        call = null;
    }
}
