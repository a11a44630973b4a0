package dev.collectives.mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints as keys and values, in the order in which they were first set. They are kept and returned, and change nothing. */
@SuppressWarnings("AvoidCommonTypeNames") // The name is Open MPI's.
public final class Info implements Freeable, Cloneable {
    private @Nullable Map<String, String> hints;

    public Info() throws MPIException {
        this(new LinkedHashMap<>());
    }

    Info(@Nullable Map<String, String> hints) {
        this.hints = hints;
    }

    /** Returns a copy, which is empty if the info {@link #isNull}. */
    static Info copyOf(@Nullable Info info) {
        Map<String, String> hints = info == null ? null : info.hints;
        return new Info(new LinkedHashMap<>(hints == null ? Map.of() : hints));
    }

    public void set(String key, String value) throws MPIException {
        if (value.length() > MPI.MAX_INFO_VAL) {
            throw new MPIException(MPI.ERR_INFO_VALUE, "A value has at most " + MPI.MAX_INFO_VAL + " characters", null);
        }
        hints().put(checked(key), value);
    }

    /** Returns null if the key is not set. */
    public @Nullable String get(String key) throws MPIException {
        return hints().get(checked(key));
    }

    public void delete(String key) throws MPIException {
        if (hints().remove(checked(key)) == null) {
            throw new MPIException(MPI.ERR_INFO_NOKEY, "The info has no key " + key, null);
        }
    }

    public int size() throws MPIException {
        return hints().size();
    }

    public String getKey(int index) throws MPIException {
        List<String> keys = List.copyOf(hints().keySet());
        return MPIException.wrap(() -> keys.get(index));
    }

    public Info dup() throws MPIException {
        return new Info(new LinkedHashMap<>(hints()));
    }

    @Override
    public Info clone() {
        return copyOf(this);
    }

    @Override
    public void free() throws MPIException {
        hints();
        hints = null;
    }

    public boolean isNull() {
        return hints == null;
    }

    Map<String, String> hints() throws MPIException {
        if (hints == null) {
            throw new MPIException(MPI.ERR_INFO, "This info is null, or has been freed", null);
        }
        return hints;
    }

    private static String checked(String key) throws MPIException {
        if (key.isEmpty() || key.length() > MPI.MAX_INFO_KEY) {
            throw new MPIException(MPI.ERR_INFO_KEY, "A key has 1 to " + MPI.MAX_INFO_KEY + " characters", null);
        }
        return key;
    }
}
