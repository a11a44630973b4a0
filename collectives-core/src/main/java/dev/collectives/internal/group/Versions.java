package dev.collectives.internal.group;

import dev.collectives.CollectiveVersions;
import dev.collectives.internal.wire.Abilities;
import dev.collectives.ucx.BuildVersions;
import org.jspecify.annotations.Nullable;

/** Tells this process's versions. */
public final class Versions {
    private Versions() {}

    public static CollectiveVersions withUcx(@Nullable String ucx) {
        return new CollectiveVersions(
                BuildVersions.library(), Abilities.NEWEST_WIRE, Abilities.OLDEST_WIRE, BuildVersions.jucx(), ucx);
    }
}
