/** The {@code launch} command. */
@NullMarked
package dev.collectives.app.launch;

import org.jspecify.annotations.NullMarked;
