package dev.collectives;

import java.lang.foreign.MemorySegment;

/** A user's operator. It runs inside a call, maybe on another thread, so it must not block or call a collective. */
@FunctionalInterface
public interface Reducer {

    /**
     * Sets each of the {@code count} elements of {@code result} to its left operand combined with its right one.
     * {@code result} may be the same memory as either operand, so read an element whole before writing it. The segments
     * are aligned for the element type, and are valid only until this returns.
     */
    void reduce(MemorySegment left, MemorySegment right, MemorySegment result, long count);
}
