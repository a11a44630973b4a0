/** Who is in the world. */
@NullMarked
package dev.collectives.internal.cluster;

import org.jspecify.annotations.NullMarked;
