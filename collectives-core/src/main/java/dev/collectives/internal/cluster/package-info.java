/** Tracks which processes are in the world, and lets the survivors of a failure agree. */
@NullMarked
package dev.collectives.internal.cluster;

import org.jspecify.annotations.NullMarked;
