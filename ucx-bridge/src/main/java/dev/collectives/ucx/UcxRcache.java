package dev.collectives.ucx;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of UCX's registration caches, as its virtual file system shows it. UCX does not count hits.
 *
 * @param regions is null, like {@code bytes}, if this version of UCX does not report it
 */
public record UcxRcache(
        String name, @Nullable Long regions, @Nullable Long bytes) {
    private static final String ROOT = "/ucs/rcache";

    /**
     * Returns all caches of the process, or nothing if this UCX has no virtual file system. Call it only while a worker
     * is open.
     */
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
