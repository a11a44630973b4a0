package dev.collectives.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.algorithm.CostEstimator;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SharedPlanCachesTest {
    private final SharedPlanCaches caches = new SharedPlanCaches();

    private PlanCache of(AlgorithmCatalog catalog, boolean sharedMemory, int rank, int... hosts) {
        CostEstimator costEstimator = new CostEstimator(Profile.BUILT_IN, sharedMemory, Tuning.DEFAULT.segments());
        return caches.of(catalog, costEstimator, GroupShape.onHosts(hosts), rank);
    }

    @Test
    void onlyLikeGroupsShareTheirPlans() {
        PlanCache first = of(AlgorithmCatalog.BUILT_IN, true, 0, 0, 0, 1);

        assertThat(List.of(
                        of(AlgorithmCatalog.BUILT_IN, true, 1, 0, 0, 1),
                        of(AlgorithmCatalog.BUILT_IN, true, 0, 0, 1, 1),
                        of(AlgorithmCatalog.BUILT_IN, true, 0, 0, 0),
                        of(AlgorithmCatalog.BUILT_IN, false, 0, 0, 0, 1),
                        of(AlgorithmCatalog.BUILT_IN.sharedWith(List.of(Map.of())), true, 0, 0, 0, 1)))
                .doesNotContain(first);
        assertThat(of(AlgorithmCatalog.BUILT_IN, true, 0, 7, 7, 3)).isSameAs(first);
    }

    @Test
    void thoseThatAreNotAskedForAreDropped() {
        PlanCache wanted = of(AlgorithmCatalog.BUILT_IN, true, 0, 0);
        PlanCache forgotten = of(AlgorithmCatalog.BUILT_IN, false, 0, 0);

        for (int size = 2; size < 100; size++) {
            of(AlgorithmCatalog.BUILT_IN, true, 0, new int[size]);
            assertThat(of(AlgorithmCatalog.BUILT_IN, true, 0, 0)).isSameAs(wanted);
        }

        assertThat(of(AlgorithmCatalog.BUILT_IN, false, 0, 0)).isNotSameAs(forgotten);
    }
}
