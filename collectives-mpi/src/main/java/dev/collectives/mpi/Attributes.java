package dev.collectives.mpi;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The values that a program keeps on one communicator or datatype. It is thread-safe. */
final class Attributes {
    private final Keyvals keyvals;
    private final Map<Integer, Object> values = new ConcurrentHashMap<>();

    /** The keys of one kind of object. */
    static final class Keyvals {
        /** The predefined keys are below the first. No two kinds share a key, so that a mix-up is an error. */
        private static final AtomicInteger NEXT = new AtomicInteger(100);

        private final Set<Integer> open = ConcurrentHashMap.newKeySet();

        int create() {
            int keyval = NEXT.getAndIncrement();
            open.add(keyval);
            return keyval;
        }

        void free(int keyval) throws MPIException {
            if (!open.remove(keyval)) {
                throw MPIException.of(unknown(keyval));
            }
        }

        private void requireOpen(int keyval) {
            if (!open.contains(keyval)) {
                throw unknown(keyval);
            }
        }

        private static Failure unknown(int keyval) {
            return new Failure(MPI.ERR_KEYVAL, "The key " + keyval + " is not from createKeyval, or has been freed");
        }
    }

    Attributes(Keyvals keyvals) {
        this.keyvals = keyvals;
    }

    @Nullable
    Object set(int keyval, Object value) {
        keyvals.requireOpen(keyval);
        return values.put(keyval, value);
    }

    /** A key that has been freed lives on where it has a value. */
    @Nullable
    Object get(int keyval) {
        Object value = values.get(keyval);
        if (value == null) {
            keyvals.requireOpen(keyval);
        }
        return value;
    }

    @Nullable
    Object delete(int keyval) {
        return get(keyval) == null ? null : values.remove(keyval);
    }

    void copyFrom(Attributes original) {
        values.putAll(original.values);
    }
}
