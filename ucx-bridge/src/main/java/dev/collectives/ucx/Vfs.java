package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the virtual file system in which UCX shows its state. */
final class Vfs {
    private final SymbolLookup ucx = UcxLibrary.symbols();
    private final List<String> names = new ArrayList<>();

    private Vfs() {}

    static Optional<Vfs> open() {
        return UcxLibrary.symbols().find("ucs_vfs_path_list_dir").map(_ -> new Vfs());
    }

    List<String> list(String directory) {
        names.clear();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment callback = Downcalls.upcall(
                    MethodHandles.lookup(), this, "onEntry", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG), arena);
            Downcalls.call(
                    Downcalls.of(ucx, "ucs_vfs_path_list_dir", JAVA_BYTE, ADDRESS, ADDRESS, JAVA_LONG),
                    arena.allocateFrom(directory),
                    callback,
                    0L);
        }
        return List.copyOf(names);
    }

    /** Returns the number in a file, or null if the file does not exist or holds something else. */
    @Nullable
    Long number(String file) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = Ucp.struct(arena);
            Downcalls.call(Downcalls.of(ucx, "ucs_string_buffer_init", null, ADDRESS), buffer);
            Downcalls.call(
                    Downcalls.of(ucx, "ucs_vfs_path_read_file", JAVA_BYTE, ADDRESS, ADDRESS),
                    arena.allocateFrom(file),
                    buffer);
            String text = Libc.string(
                            Downcalls.call(Downcalls.of(ucx, "ucs_string_buffer_cstr", JAVA_LONG, ADDRESS), buffer))
                    .strip();
            Downcalls.call(Downcalls.of(ucx, "ucs_string_buffer_cleanup", null, ADDRESS), buffer);
            return text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
        }
    }

    @SuppressWarnings("unused") // UCX calls it, with the arguments of ucs_vfs_list_dir_cb_t.
    private void onEntry(long name, long argument) {
        names.add(Libc.string(name));
    }
}
