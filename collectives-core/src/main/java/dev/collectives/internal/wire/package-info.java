/** What ranks tell each other, as bytes. */
@NullMarked
package dev.collectives.internal.wire;

import org.jspecify.annotations.NullMarked;
