/** Runs submitted jobs on all ranks in one agreed order. */
@NullMarked
package dev.collectives.internal.jobs;

import org.jspecify.annotations.NullMarked;
