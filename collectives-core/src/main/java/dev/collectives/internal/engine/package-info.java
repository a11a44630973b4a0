/**
 * Makes progress on a rank's groups, and keeps each group's calls in order. The {@link Engine}'s lock guards this
 * package and those below it.
 */
@NullMarked
package dev.collectives.internal.engine;

import org.jspecify.annotations.NullMarked;
