package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxRequest;
import org.jspecify.annotations.Nullable;

/** One UCX message in flight, with its staging buffer if it needs one. */
final class Fragment {
    final UcxRequest request;
    /** The address of the staging buffer, or 0 until one is needed. */
    long staging;

    /** The staging buffer's registration with UCX, or null if registering failed. */
    @Nullable
    UcxMemory registration;

    int bytes;
    boolean direct;

    Fragment(UcxRequest request) {
        this.request = request;
    }
}
