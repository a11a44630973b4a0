/** The commands that time collective calls: {@code bench}, and {@code tune}, which makes a profile of such times. */
@NullMarked
package dev.collectives.app.bench;

import org.jspecify.annotations.NullMarked;
