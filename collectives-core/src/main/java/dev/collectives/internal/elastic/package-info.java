/** Runs a job that commits its state, and resumes it after a recovery. */
@NullMarked
package dev.collectives.internal.elastic;

import org.jspecify.annotations.NullMarked;
