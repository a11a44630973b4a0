/** Runs plans and messages: progress, order, deadlines and failure. The caller holds the {@link Engine}'s lock. */
@NullMarked
package dev.collectives.internal.engine;

import org.jspecify.annotations.NullMarked;
