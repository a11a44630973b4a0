package dev.collectives.internal.view;

import java.util.List;
import java.util.function.Predicate;

/** A sequence of bytes that lies in one or more runs of memory. Immutable. */
public sealed interface View permits Span, Strided, Joined {

    long bytes();

    View slice(long offset, long length);

    /** Visits, in order, the runs that hold {@code length} bytes from {@code offset}. */
    void runs(long offset, long length, RunVisitor visitor);

    /** The spans that hold all the runs. */
    List<Span> spans();

    /** Whether every run is a whole number of units. */
    boolean holdsWhole(long unit);

    default boolean isReadOnly() {
        return anySpan(Span::isReadOnly);
    }

    default boolean isConfined() {
        return anySpan(Span::isConfined);
    }

    /** Whether this thread can reach all of it now. */
    default boolean isReachable() {
        return !anySpan(span -> !span.isReachable());
    }

    /** By index, since an iterator would be garbage on every call. */
    private boolean anySpan(Predicate<Span> test) {
        List<Span> spans = spans();
        for (int i = 0; i < spans.size(); i++) {
            if (test.test(spans.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** Takes one run. */
    @FunctionalInterface
    interface RunVisitor {
        void visit(Span span, long offset, long length);
    }
}
