package dev.collectives.internal.world;

import dev.collectives.CollectiveVersions;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.ucx.BuildVersions;
import org.jspecify.annotations.Nullable;

/** Reports the versions of this process's software. */
public final class Versions {
    private Versions() {}

    public static CollectiveVersions withUcx(@Nullable String ucx) {
        return new CollectiveVersions(
                BuildVersions.library(), Capabilities.NEWEST_WIRE, Capabilities.OLDEST_WIRE, BuildVersions.jucx(), ucx);
    }
}
