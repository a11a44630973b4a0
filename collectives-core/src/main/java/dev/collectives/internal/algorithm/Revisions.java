package dev.collectives.internal.algorithm;

import dev.collectives.plan.Planner;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Ranks of different releases use an algorithm only if they have it in the same revision. Raise one here whenever its
 * plans or its costs change, and with it that of any algorithm that is built from it.
 */
final class Revisions {
    private static final int FIRST = 1;

    /** By name, those that are beyond their first. */
    private static final Map<String, Integer> RAISED = Map.of();

    private Revisions() {}

    /** What tells a forced algorithm from its earlier revisions, among the settings that must be equal. */
    static String suffix(String name) {
        return RAISED.containsKey(name) ? " in revision " + RAISED.get(name) : "";
    }

    static Map<String, Integer> of(List<Planner> planners) {
        return planners.stream()
                .map(Planner::name)
                .distinct()
                .collect(Collectors.toUnmodifiableMap(name -> name, name -> RAISED.getOrDefault(name, FIRST)));
    }
}
