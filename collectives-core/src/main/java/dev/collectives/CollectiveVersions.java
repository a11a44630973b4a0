package dev.collectives;

import org.jspecify.annotations.Nullable;

/**
 * The software that a rank runs.
 *
 * @param library this library's release
 * @param wire the newest wire version that it speaks, and {@code oldestWire} the oldest
 * @param ucx null in a world of one, which does not load it
 */
public record CollectiveVersions(
        String library,
        int wire,
        int oldestWire,
        String jucx,
        @Nullable String ucx) {}
