package dev.collectives.internal.algorithm;

import dev.collectives.plan.Planner;

/** An algorithm that works with any radix of 2 or more. */
interface RadixPlanner extends Planner {

    int radix();
}
