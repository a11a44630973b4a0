/** The inspection commands, for Spring Shell. */
@NullMarked
package dev.collectives.internal.shell;

import org.jspecify.annotations.NullMarked;
