/** The collectives as commands, on values that a user types. */
@NullMarked
package dev.collectives.app.typed;

import org.jspecify.annotations.NullMarked;
