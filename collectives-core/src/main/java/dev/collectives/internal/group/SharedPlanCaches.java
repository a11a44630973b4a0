package dev.collectives.internal.group;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.PlanCache;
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
final class SharedPlanCaches {
    private static final int MAX_ENTRIES = 8;

    private final SequencedMap<CacheKey, PlanCache> recent = new LinkedHashMap<>();

    /** Everything that can make plans differ under the same settings. */
    private record CacheKey(Map<String, Integer> algorithms, boolean sharedMemory, List<Integer> hosts, int rank) {}

    PlanCache of(AlgorithmCatalog catalog, CostEstimator costEstimator, GroupShape shape, int rank) {
        List<Integer> hosts =
                IntStream.range(0, shape.size()).mapToObj(shape::host).toList();
        CacheKey key = new CacheKey(catalog.revisions(), costEstimator.sharedMemory(), hosts, rank);
        PlanCache plans = recent.computeIfAbsent(key, _ -> new PlanCache(catalog, costEstimator, shape, rank));
        recent.putLast(key, plans);
        if (recent.size() > MAX_ENTRIES) {
            recent.pollFirstEntry();
        }
        return plans;
    }
}
