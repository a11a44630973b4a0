/** One file for each algorithm, the pieces that they share, and the choice among them. */
@NullMarked
package dev.collectives.internal.algorithm;

import org.jspecify.annotations.NullMarked;
