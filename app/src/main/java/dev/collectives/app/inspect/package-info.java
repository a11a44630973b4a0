/** The commands that show a world from inside. */
@NullMarked
package dev.collectives.app.inspect;

import org.jspecify.annotations.NullMarked;
