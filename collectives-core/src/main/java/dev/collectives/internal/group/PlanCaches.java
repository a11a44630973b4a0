package dev.collectives.internal.group;

import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.algorithm.Pricing;
import dev.collectives.plan.GroupShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.IntStream;

/**
 * Lets groups of the same shape share their plans, because estimating the algorithms' costs takes longer than creating
 * a group. One instance serves one world, whose groups have the same settings and use it under the engine's lock.
 */
final class PlanCaches {
    private static final int MOST_KEPT = 8;

    private final SequencedMap<Likeness, PlanCache> recent = new LinkedHashMap<>();

    /** Everything that can make plans differ under the same settings. */
    private record Likeness(Map<String, Integer> algorithms, boolean sharedMemory, List<Integer> hosts, int rank) {}

    PlanCache of(Catalog catalog, Pricing pricing, GroupShape shape, int rank) {
        List<Integer> hosts =
                IntStream.range(0, shape.size()).mapToObj(shape::host).toList();
        Likeness likeness = new Likeness(catalog.revisions(), pricing.sharedMemory(), hosts, rank);
        PlanCache plans = recent.computeIfAbsent(likeness, _ -> new PlanCache(catalog, pricing, shape, rank));
        recent.putLast(likeness, plans);
        if (recent.size() > MOST_KEPT) {
            recent.pollFirstEntry();
        }
        return plans;
    }
}
