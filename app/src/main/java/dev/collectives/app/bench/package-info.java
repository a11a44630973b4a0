/** The {@code bench} command: times collective calls through the public API. */
@NullMarked
package dev.collectives.app.bench;

import org.jspecify.annotations.NullMarked;
