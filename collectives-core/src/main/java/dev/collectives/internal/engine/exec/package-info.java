/** Binds a plan to the buffers of a call, and runs its steps. */
@NullMarked
package dev.collectives.internal.engine.exec;

import org.jspecify.annotations.NullMarked;
