package dev.collectives.ucx;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of UCX's registration caches, as its virtual file system shows it. UCX counts no hits.
 *
 * @param regions null, like {@code bytes}, if this version does not tell
 */
public record UcxRcache(
        String name, @Nullable Long regions, @Nullable Long bytes) {
    private static final String ROOT = "/ucs/rcache";

    /** Those of the whole process, or none if this UCX has no such files. Call it only while a worker is open. */
    public static Optional<List<UcxRcache>> read() {
        return Vfs.open()
                .map(files -> files.list(ROOT).stream()
                        .map(name -> new UcxRcache(
                                name,
                                files.number(ROOT + "/" + name + "/num_regions"),
                                files.number(ROOT + "/" + name + "/total_size")))
                        .toList());
    }
}
