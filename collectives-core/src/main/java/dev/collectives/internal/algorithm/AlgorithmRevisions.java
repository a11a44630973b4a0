package dev.collectives.internal.algorithm;

import dev.collectives.plan.Planner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds the revision of each algorithm. Ranks of different releases use an algorithm only if they have it in the same
 * revision. Raise an algorithm's revision here whenever its plans or costs change, and also raise that of any algorithm
 * built from it.
 */
final class AlgorithmRevisions {
    private static final int FIRST = 1;

    /** Holds the revisions above the first, by the algorithm's name. */
    private static final Map<String, Integer> RAISED = Map.of();

    private AlgorithmRevisions() {}

    /**
     * Returns the text that follows a forced algorithm's name in the agreed settings, so that different revisions do
     * not compare equal.
     */
    static String suffix(String name) {
        return RAISED.containsKey(name) ? " in revision " + RAISED.get(name) : "";
    }

    static Map<String, Integer> of(List<Planner> planners) {
        Map<String, Integer> revisions = new HashMap<>();
        for (Planner planner : planners) {
            revisions.put(planner.name(), RAISED.getOrDefault(planner.name(), FIRST));
        }
        return Map.copyOf(revisions);
    }
}
