/**
 * Collective operations across processes. Start at {@link dev.collectives.CollectiveTemplate}. A Spring application
 * injects one, and any other program gets it from a {@link dev.collectives.CollectiveWorld}.
 */
@NullMarked
package dev.collectives;

import org.jspecify.annotations.NullMarked;
