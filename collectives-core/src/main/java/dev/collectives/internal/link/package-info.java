/**
 * Moves one transfer to or from one peer. A link never blocks: each call does what it can, and returns whether anything
 * happened.
 */
@NullMarked
package dev.collectives.internal.link;

import org.jspecify.annotations.NullMarked;
