/** Collective operations across processes. Start at {@link dev.collectives.CollectiveTemplate}. */
@NullMarked
package dev.collectives;

import org.jspecify.annotations.NullMarked;
