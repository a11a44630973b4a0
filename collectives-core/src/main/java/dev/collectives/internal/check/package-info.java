/** Proves plans correct by running them on symbolic values. */
@NullMarked
package dev.collectives.internal.check;

import org.jspecify.annotations.NullMarked;
