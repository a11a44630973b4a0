/** Enforces deadlines, aborts groups, and lets the survivors agree. */
@NullMarked
package dev.collectives.internal.engine.fault;

import org.jspecify.annotations.NullMarked;
