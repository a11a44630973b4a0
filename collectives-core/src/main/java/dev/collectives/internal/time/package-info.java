/** The clock and the timeouts. */
@NullMarked
package dev.collectives.internal.time;

import org.jspecify.annotations.NullMarked;
