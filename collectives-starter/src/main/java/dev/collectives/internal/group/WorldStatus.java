package dev.collectives.internal.group;

import dev.collectives.CollectiveException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this rank knows of its world.
 *
 * @param hosts each rank's host name
 * @param links for each rank that this one has exchanged data with, the link in use: {@code shared memory},
 *     {@code ucx}, or {@code ucx} and in brackets why shared memory failed
 * @param failure why the world is broken, if it is
 */
public record WorldStatus(
        int rank,
        List<String> hosts,
        Map<Integer, String> links,
        @Nullable CollectiveException failure) {}
