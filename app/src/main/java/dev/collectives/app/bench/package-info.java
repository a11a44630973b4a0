/** The {@code bench} command and its reports. */
@NullMarked
package dev.collectives.app.bench;

import org.jspecify.annotations.NullMarked;
