/** Algorithms as data. A {@link dev.collectives.plan.Planner} bean adds one; the engine runs it in every form. */
@NullMarked
package dev.collectives.plan;

import org.jspecify.annotations.NullMarked;
