/** Takes a world from one epoch to the next when it loses or gains ranks. */
@NullMarked
package dev.collectives.internal.recovery;

import org.jspecify.annotations.NullMarked;
