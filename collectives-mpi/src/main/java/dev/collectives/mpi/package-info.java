/** The classes and methods of Open MPI's Java bindings, on a {@link dev.collectives.CollectiveTemplate}. */
@NullMarked
package dev.collectives.mpi;

import org.jspecify.annotations.NullMarked;
