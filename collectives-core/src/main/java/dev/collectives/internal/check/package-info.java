/** Runs plans on symbols, to prove them. */
@NullMarked
package dev.collectives.internal.check;

import org.jspecify.annotations.NullMarked;
