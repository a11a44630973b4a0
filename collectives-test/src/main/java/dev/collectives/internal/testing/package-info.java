/** Runs the ranks of a test as threads, on a clock that the test may control. */
@NullMarked
package dev.collectives.internal.testing;

import org.jspecify.annotations.NullMarked;
