/**
 * Describes collective algorithms as data. An application adds one by implementing {@link
 * dev.collectives.plan.Planner}, and the engine runs it for every form of the call.
 */
@NullMarked
package dev.collectives.plan;

import org.jspecify.annotations.NullMarked;
