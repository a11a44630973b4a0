package dev.collectives.internal.view;

import java.util.List;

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

    /** Takes one run. */
    @FunctionalInterface
    interface RunVisitor {
        void visit(Span span, long offset, long length);
    }
}
