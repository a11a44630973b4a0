/** Runs an MPI program in a Spring context, where the starter is on its class path. */
@NullMarked
package dev.collectives.internal.spring;

import org.jspecify.annotations.NullMarked;
