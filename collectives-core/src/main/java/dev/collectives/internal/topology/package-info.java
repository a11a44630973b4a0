/** Where ranks run. */
@NullMarked
package dev.collectives.internal.topology;

import org.jspecify.annotations.NullMarked;
