/** Runs the ranks of a test as threads. */
@NullMarked
package dev.collectives.internal.testing;

import org.jspecify.annotations.NullMarked;
