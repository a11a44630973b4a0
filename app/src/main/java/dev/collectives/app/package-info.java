/** The application behind {@code ./collectives}. */
@NullMarked
package dev.collectives.app;

import org.jspecify.annotations.NullMarked;
