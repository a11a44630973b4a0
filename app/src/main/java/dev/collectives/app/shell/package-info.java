/** The interactive shell. */
@NullMarked
package dev.collectives.app.shell;

import org.jspecify.annotations.NullMarked;
