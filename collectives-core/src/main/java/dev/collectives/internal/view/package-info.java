/**
 * Describes where a buffer's bytes lie. The API depends on this package, so that a buffer can hold a view without
 * exposing it.
 */
@NullMarked
package dev.collectives.internal.view;

import org.jspecify.annotations.NullMarked;
