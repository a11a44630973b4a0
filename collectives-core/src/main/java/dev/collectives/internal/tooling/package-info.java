/** The library's side of the command-line tools. */
@NullMarked
package dev.collectives.internal.tooling;

import org.jspecify.annotations.NullMarked;
