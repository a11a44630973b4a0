/** How {@code MPI.Init} joins a world, with or without Spring. */
@NullMarked
package dev.collectives.internal.mpi;

import org.jspecify.annotations.NullMarked;
