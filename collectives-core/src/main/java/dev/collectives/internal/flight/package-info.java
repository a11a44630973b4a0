/** Gathers the ranks' records of their last calls, and tells from them who is late. */
@NullMarked
package dev.collectives.internal.flight;

import org.jspecify.annotations.NullMarked;
