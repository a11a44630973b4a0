package dev.collectives.ucx;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the virtual file system in which UCX shows its state. */
final class Vfs {
    private final SymbolLookup ucx = UcxLibrary.symbols();
    private final List<String> names = new ArrayList<>();

    private @Nullable Throwable error;

    private Vfs() {}

    static Optional<Vfs> open() {
        return UcxLibrary.symbols().find("ucs_vfs_path_list_dir").map(_ -> new Vfs());
    }

    List<String> list(String directory) {
        names.clear();
        try (Arena arena = Arena.ofConfined()) {
            // The arguments are those of ucs_vfs_list_dir_cb_t.
            MemorySegment callback = Upcall.pointerTo(arena, thrown -> error = thrown, (name, _, _, _, _, _, _) -> {
                names.add(Libc.string(name));
                return 0;
            });
            CFunction.of(ucx, "ucs_vfs_path_list_dir")
                    .call(arena.allocateFrom(directory).address(), callback.address(), 0L);
        }
        if (error != null) {
            throw new IllegalStateException("Cannot list " + directory, error);
        }
        return List.copyOf(names);
    }

    /** Returns the number in a file, or null if the file does not exist or holds something else. */
    @Nullable
    Long number(String file) {
        try (Arena arena = Arena.ofConfined()) {
            long buffer = Ucp.struct(arena).address();
            CFunction.of(ucx, "ucs_string_buffer_init").call(buffer);
            CFunction.of(ucx, "ucs_vfs_path_read_file")
                    .call(arena.allocateFrom(file).address(), buffer);
            String text = Libc.string(
                            CFunction.of(ucx, "ucs_string_buffer_cstr").call(buffer))
                    .strip();
            CFunction.of(ucx, "ucs_string_buffer_cleanup").call(buffer);
            return text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
        }
    }
}
