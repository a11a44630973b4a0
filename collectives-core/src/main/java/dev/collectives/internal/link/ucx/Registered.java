package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxMemory;
import org.jspecify.annotations.Nullable;

/** Library memory that UCX may know by a handle. */
public interface Registered {
    /** Null if registering it failed. */
    @Nullable
    UcxMemory registration();
}
