package dev.collectives;

import dev.collectives.internal.view.Allocation;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.MemorySegment;

/**
 * A zeroed buffer that ranks on this host read without a copy, and that UCX sends without one. It lives until it is
 * closed, or until its world is: the {@link CollectiveWorld} or the application context.
 *
 * @see CollectiveTemplate#allocate
 */
public final class SharedBuffer extends TypedBuffer implements AutoCloseable {
    private final Allocation allocation;

    SharedBuffer(DataType type, MemorySegment segment, Allocation allocation) {
        super(type, new ContiguousView(segment, false, allocation));
        this.allocation = allocation;
    }

    /**
     * Frees the memory. Any later access to it throws. It may be called again.
     *
     * @throws IllegalStateException if a call still uses it
     */
    @Override
    public void close() {
        allocation.close();
    }
}
