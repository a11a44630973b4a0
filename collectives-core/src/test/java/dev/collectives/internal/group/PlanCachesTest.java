package dev.collectives.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.algorithm.Catalog;
import dev.collectives.internal.algorithm.PlanCache;
import dev.collectives.internal.algorithm.Pricing;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.plan.GroupShape;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PlanCachesTest {
    private final PlanCaches caches = new PlanCaches();

    private PlanCache of(Catalog catalog, boolean sharedMemory, int rank, int... hosts) {
        Pricing pricing = new Pricing(Profile.BUILT_IN, sharedMemory, Tuning.DEFAULT.segments());
        return caches.of(catalog, pricing, GroupShape.onHosts(hosts), rank);
    }

    @Test
    void onlyLikeGroupsShareTheirPlans() {
        PlanCache first = of(Catalog.BUILT_IN, true, 0, 0, 0, 1);

        assertThat(List.of(
                        of(Catalog.BUILT_IN, true, 1, 0, 0, 1),
                        of(Catalog.BUILT_IN, true, 0, 0, 1, 1),
                        of(Catalog.BUILT_IN, true, 0, 0, 0),
                        of(Catalog.BUILT_IN, false, 0, 0, 0, 1),
                        of(Catalog.BUILT_IN.sharedWith(List.of(Map.of())), true, 0, 0, 0, 1)))
                .doesNotContain(first);
        assertThat(of(Catalog.BUILT_IN, true, 0, 7, 7, 3)).isSameAs(first);
    }

    @Test
    void thoseThatAreNotAskedForAreDropped() {
        PlanCache wanted = of(Catalog.BUILT_IN, true, 0, 0);
        PlanCache forgotten = of(Catalog.BUILT_IN, false, 0, 0);

        for (int size = 2; size < 100; size++) {
            of(Catalog.BUILT_IN, true, 0, new int[size]);
            assertThat(of(Catalog.BUILT_IN, true, 0, 0)).isSameAs(wanted);
        }

        assertThat(of(Catalog.BUILT_IN, false, 0, 0)).isNotSameAs(forgotten);
    }
}
