package dev.collectives.internal.view;

import java.util.List;
import java.util.function.Predicate;

/** A sequence of bytes that lies in one or more runs, which are contiguous pieces of memory. Views are immutable. */
public sealed interface BufferView permits ContiguousView, StridedView, IndexedView, CompositeView {

    long bytes();

    BufferView slice(long offset, long length);

    /** Visits, in order, the runs that hold {@code length} bytes from {@code offset}. */
    void forEachRun(long offset, long length, RunVisitor visitor);

    /** Visits only the first of the runs that {@link #forEachRun} would. The length must not be 0. */
    void visitRunAt(long offset, long length, RunVisitor visitor);

    /** Returns the contiguous views that hold all the runs. They may also hold gaps between runs. */
    List<ContiguousView> spans();

    /** Returns the number of runs, or an estimate of it where views are nested. */
    long runs();

    /** Returns whether the length of every run is a multiple of {@code unit}. */
    boolean isMultipleOf(long unit);

    default boolean isReadOnly() {
        return anySpan(ContiguousView::isReadOnly);
    }

    /** Returns whether any values are not in this machine's byte order. */
    default boolean isSwapped() {
        return anySpan(ContiguousView::isSwapped);
    }

    default boolean isConfined() {
        return anySpan(ContiguousView::isConfined);
    }

    /** Returns whether the current thread can access all of the memory now. */
    default boolean isAccessible() {
        return !anySpan(span -> !span.isAccessible());
    }

    /** Returns whether the memory is on a device. A view never mixes that with host memory. */
    default boolean isOnDevice() {
        return spans().getFirst().device() != null;
    }

    /** Returns the same device memory, for calls that wait for the given CUDA stream. */
    BufferView onStream(long stream);

    /** Loops by index, because an iterator would be allocated on every call. */
    private boolean anySpan(Predicate<ContiguousView> test) {
        List<ContiguousView> spans = spans();
        for (int i = 0; i < spans.size(); i++) {
            if (test.test(spans.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** Receives the runs of a view, one at a time. */
    @FunctionalInterface
    interface RunVisitor {
        void visit(ContiguousView span, long offset, long length);
    }
}
