package dev.collectives.internal.link.ucx;

import dev.collectives.ucx.UcxRequest;

/** One UCX message under way, and the buffer that stages it if need be. */
final class Fragment {
    final UcxRequest request;
    /** The staging buffer, or 0 until one is needed. */
    long staging;

    int bytes;
    boolean direct;

    Fragment(UcxRequest request) {
        this.request = request;
    }
}
