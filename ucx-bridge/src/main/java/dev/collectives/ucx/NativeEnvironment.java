package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads and changes the environment variables that native code sees. {@link System#getenv} does not see the changes.
 *
 * <p>{@code setenv} frees the {@code environ} array while another thread may be reading it, which crashes the JVM. Such
 * reads are common: even a refused connection reads the array, to translate the error message. So each change installs
 * a new array, and no array is ever freed.
 */
final class NativeEnvironment {
    private static final MemorySegment ENVIRON = Libc.variable("environ", Long.BYTES);

    private NativeEnvironment() {}

    static Optional<String> get(String name) {
        for (long entry : entries(list())) {
            String[] parts = Libc.string(entry).split("=", 2);
            if (parts.length == 2 && parts[0].equals(name)) {
                return Optional.of(parts[1]);
            }
        }
        return Optional.empty();
    }

    /** Removes some variables and sets others, in one atomic step. */
    static synchronized void change(Set<String> removed, Map<String, String> set) {
        List<Long> old = entries(list());
        // The array starts zeroed, so a null pointer follows its last entry.
        MemorySegment list = Arena.global().allocate(JAVA_LONG, old.size() + set.size() + 1L);
        int count = 0;
        for (long entry : old) {
            String name = Libc.string(entry).split("=", 2)[0];
            if (!removed.contains(name) && !set.containsKey(name)) {
                list.setAtIndex(JAVA_LONG, count++, entry);
            }
        }
        for (Map.Entry<String, String> variable : set.entrySet()) {
            MemorySegment entry = Arena.global().allocateFrom(variable.getKey() + "=" + variable.getValue());
            list.setAtIndex(JAVA_LONG, count++, entry.address());
        }
        JAVA_LONG.varHandle().setVolatile(ENVIRON, 0L, list.address());
    }

    /** Returns the address of the current {@code environ} array. */
    static long list() {
        return (long) JAVA_LONG.varHandle().getVolatile(ENVIRON, 0L);
    }

    /** Returns the addresses of the strings in an {@code environ} array. */
    static List<Long> entries(long list) {
        List<Long> entries = new ArrayList<>();
        for (long slot = list; slot != 0 && entryAt(slot) != 0; slot += Long.BYTES) {
            entries.add(entryAt(slot));
        }
        return entries;
    }

    private static long entryAt(long slot) {
        return Libc.at(slot, Long.BYTES).get(JAVA_LONG, 0);
    }
}
