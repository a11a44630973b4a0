/** Turns costs into times, and finds the cheapest choice at each size. */
@NullMarked
package dev.collectives.internal.cost;

import org.jspecify.annotations.NullMarked;
