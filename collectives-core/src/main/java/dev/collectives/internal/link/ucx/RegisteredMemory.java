package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxMemory;
import org.jspecify.annotations.Nullable;

/** Memory that the library allocated, and may have registered with UCX. */
public interface RegisteredMemory {
    /** Returns the registration, or null if registering failed. */
    @Nullable
    UcxMemory registration();
}
