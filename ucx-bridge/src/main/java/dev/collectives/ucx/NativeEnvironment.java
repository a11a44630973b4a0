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
        return entries(list()).stream()
                .map(Libc::string)
                .filter(entry -> entry.startsWith(name + "="))
                .map(entry -> entry.substring(name.length() + 1))
                .findFirst();
    }

    /** Removes some variables and sets others, in one atomic step. */
    static synchronized void change(Set<String> removed, Map<String, String> set) {
        List<Long> entries = entries(list());
        entries.removeIf(entry -> {
            String name = Libc.string(entry).split("=", 2)[0];
            return removed.contains(name) || set.containsKey(name);
        });
        set.forEach((name, value) ->
                entries.add(Arena.global().allocateFrom(name + "=" + value).address()));
        entries.add(0L);
        MemorySegment list = Arena.global()
                .allocateFrom(
                        JAVA_LONG, entries.stream().mapToLong(Long::longValue).toArray());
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
