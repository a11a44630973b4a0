/** Connects a command to a new or a running world. */
@NullMarked
package dev.collectives.app.connect;

import org.jspecify.annotations.NullMarked;
