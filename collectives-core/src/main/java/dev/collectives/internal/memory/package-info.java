/** Copies and reduces between any kinds of memory: heap, native, shared, scattered, or of the other byte order. */
@NullMarked
package dev.collectives.internal.memory;

import org.jspecify.annotations.NullMarked;
