/** Finds the ranks through a Hazelcast map, on an embedded member or on the application's own instance. */
@NullMarked
package dev.collectives.internal.cluster.hazelcast;

import org.jspecify.annotations.NullMarked;
