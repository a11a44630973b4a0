package dev.collectives;

import org.jspecify.annotations.Nullable;

/**
 * The software that a rank runs.
 *
 * @param library this library's release
 * @param wire the newest wire version that it speaks
 * @param oldestWire the oldest wire version that it speaks
 * @param jucx the version of JUCX
 * @param ucx the version of UCX; null in a world of one, which does not load it
 */
public record CollectiveVersions(
        String library,
        int wire,
        int oldestWire,
        String jucx,
        @Nullable String ucx) {}
