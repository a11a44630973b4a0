package dev.collectives.internal.world;

import static dev.collectives.internal.world.Joins.results;
import static dev.collectives.internal.world.Joins.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.collectives.CollectiveWorld;
import dev.collectives.internal.time.Ticker;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(LeavesNothingOpen.class)
class WorldBuilderTest {
    private final Joins joins = new Joins();

    @Test
    void withNoSettingsItIsAWorldOfOneEvenInAPod() {
        try (CollectiveWorld world = joins.builder(Map.of("POD_NAME", "web-3", "COLLECTIVES_SERVICE_HOST", "10.0.0.1"))
                .join()) {
            assertThat(world.template().size()).isOne();
            assertThat(world.cluster().members()).hasSize(1);
            assertThat(world.elastic()).isSameAs(world.elastic());
            assertThat(world.elastic().run(int[].class, () -> new int[] {4}, (_, state) -> state.get()))
                    .containsExactly(4);
        }
    }

    @Test
    void srunsVariablesAreEnough() throws Exception {
        assertThat(results(IntStream.range(0, 2)
                        .mapToObj(
                                rank -> sum(joins.builder(Map.of(
                                        "SLURM_PROCID",
                                        "" + rank,
                                        "SLURM_NTASKS",
                                        "2",
                                        "SLURM_JOB_ID",
                                        "" + joins.port))::join))
                        .toList()))
                .containsExactly(3, 3);
    }

    @Test
    void aPropertyWinsOverASystemPropertyWhichWinsOverAVariable() {
        Map<String, String> defaults = Map.of("collectives.timeout", "default");
        Map<String, String> variables = Map.of("COLLECTIVES_TIMEOUT", "variable");
        Map<String, String> system = Map.of("collectives.timeout", "system", "user.name", "x");

        assertRefused(new WorldBuilder(defaults, variables, Map.of(), Ticker.SYSTEM), "'variable'");
        assertRefused(new WorldBuilder(defaults, variables, system, Ticker.SYSTEM), "'system'");
        assertRefused(
                new WorldBuilder(defaults, variables, system, Ticker.SYSTEM).property("collectives.timeout", "own"),
                "'own'");
    }

    @Test
    void anUnknownNameIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> joins.builder().property("collectives.timout", "1s"))
                .withMessageContaining("There is no property 'collectives.timout'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> joins.builder().property("timeout", "1s"))
                .withMessageContaining("There is no property 'timeout'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new WorldBuilder(Map.of(), Map.of(), Map.of("collectives.size", "2"), Ticker.SYSTEM))
                .withMessageContaining("There is no property 'collectives.size'");
    }

    @ParameterizedTest
    @CsvSource({
        "cluster.joinTimeout, 5 fortnights, not a valid collectives.cluster.join-timeout",
        "timeout, 9999999999999999999d, not a valid collectives.timeout",
        "cluster.size, two, not a valid collectives.cluster.size",
        "cluster.size, 2, collectives.cluster.coordinator is not set",
        "cluster.coordinator, localhost:1, collectives.cluster.size is not set",
        "limits.shared-memory, 8191KB, a size from 8MB to 1GB",
        "limits.shared-memory, 1025MB, a size from 8MB to 1GB",
        "limits.object_size, 4GB, not a valid collectives.limits.object-size",
        "rcache.max-size, 1XB, not a valid collectives.rcache.max-size",
        "wait.spin, -1ms, not a valid collectives.wait.spin",
        "shared-memory.enabled, maybe, not a valid collectives.shared-memory.enabled",
        "ucx.connect, pigeon, not a valid collectives.ucx.connect",
        "algorithm.all-reduce, fastest, not a valid collectives.algorithm.all-reduce",
        "groups.node.split-by, rack, not a valid collectives.groups.node.split-by",
        "cluster.port, 99999, not a valid collectives.cluster.port",
        "cluster.hazelcast, other, not a valid collectives.cluster.hazelcast",
        "cluster.name, ' ', not a valid collectives.cluster.name",
        "profile, profile.json, Add collectives-starter"
    })
    void aBadValueIsNamed(String key, String value, String cause) {
        assertRefused(joins.builder().property("collectives." + key, value), cause);
    }

    @Test
    void aCoordinatorNeedsAPortAndARank() {
        assertRefused(
                joins.atCoordinator(0, 2).property("collectives.cluster.coordinator", "localhost"),
                "not a valid collectives.cluster.coordinator");
        assertRefused(
                joins.atCoordinator(0, 2).property("collectives.cluster.rank", ""),
                "collectives.cluster.rank is not set");
    }

    private static void assertRefused(WorldBuilder builder, String cause) {
        assertThatIllegalArgumentException().isThrownBy(builder::join).withMessageContaining(cause);
    }
}
