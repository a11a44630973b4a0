/** Gathers the ranks' records of their latest calls, and works out from them which rank is late. */
@NullMarked
package dev.collectives.internal.flight;

import org.jspecify.annotations.NullMarked;
