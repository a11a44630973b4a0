package dev.collectives.internal.link.ucx;

import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import dev.collectives.ucx.UcxIov;
import dev.collectives.ucx.UcxMemory;
import dev.collectives.ucx.UcxRequest;
import org.jspecify.annotations.Nullable;

/** One UCX message in flight, with its staging buffer if it needs one. */
final class Fragment implements BufferView.RunVisitor {
    final UcxRequest request;

    /** The runs that a direct send of scattered memory is made of. */
    final UcxIov runs = new UcxIov();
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

    @Override
    public void visit(ContiguousView span, long offset, long length) {
        runs.add(span.address() + offset, length);
    }
}
