package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxRequest;
import org.jspecify.annotations.Nullable;

/** One UCX message under way, and the buffer that stages it if need be. */
final class Fragment {
    final UcxRequest request;
    /** The staging buffer, or 0 until one is needed. */
    long staging;

    /** Of the staging buffer; null if registering it failed. */
    @Nullable
    UcxMemory registration;

    int bytes;
    boolean direct;

    Fragment(UcxRequest request) {
        this.request = request;
    }
}
