package dev.collectives.mpi;

import dev.collectives.CollectiveRequest;
import java.util.function.Supplier;

/** The work behind a {@link Request}. */
interface Pending {
    boolean isDone();

    /** Waits, and makes the results visible in the program's buffers. It is called once. */
    Status await();

    /** Returns whether the work has been withdrawn, in which case it is done. */
    default boolean cancel() {
        return false;
    }

    /** Returns the work of a call of the template. {@code status} runs once that is done. */
    static Pending of(CollectiveRequest call, Supplier<Status> status) {
        return new Pending() {
            @Override
            public boolean isDone() {
                return call.isDone();
            }

            @Override
            public Status await() {
                call.await();
                return status.get();
            }

            @Override
            public boolean cancel() {
                return call.cancel();
            }
        };
    }

    /** The work of a call that was done when it returned. */
    record Done() implements Pending {
        @Override
        public boolean isDone() {
            return true;
        }

        @Override
        public Status await() {
            return new Status();
        }
    }
}
