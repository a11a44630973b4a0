package dev.collectives.autoconfigure;

import static dev.collectives.autoconfigure.Contexts.awaitHealth;
import static dev.collectives.autoconfigure.Contexts.health;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.plan.Cost;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.support.GenericApplicationContext;

/** Tests several contexts as one world, on real Hazelcast and real UCX. */
class WorldOfContextsTest {
    private static final String TWO = "collectives.cluster.size=2";

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    @ConcurrentTest
    void healthFollowsTheWorldFromFormingToBroken() {
        GenericApplicationContext first = contexts.startRank(TWO, "collectives.cluster.rank=1");
        assertThat(health(first).getStatus()).isEqualTo(Status.OUT_OF_SERVICE);

        GenericApplicationContext second = contexts.startRank(TWO);
        assertThat(contexts.sums()).containsExactly(3, 3);
        assertThat(awaitHealth(first, Status.UP).getDetails())
                .containsEntry("rank", 1)
                .containsEntry("size", 2)
                .containsEntry("links", Map.of(0, "shared memory"));

        second.getBean(CollectiveTemplate.class).abort(new IllegalStateException("bad input"));
        assertThat(awaitHealth(first, Status.DOWN).getDetails())
                .containsEntry("ranksAtFault", List.of(0))
                .hasEntrySatisfying(
                        "error", error -> assertThat(error).asString().contains("bad input"));
    }

    @ConcurrentTest
    void ucxPropertiesReachTheLinks() {
        String tcp = "collectives.ucx.transports=tcp";
        GenericApplicationContext first = contexts.startRank(TWO, tcp, "collectives.cluster.rank=0");
        contexts.startRank(TWO, tcp);

        assertThat(contexts.sums()).containsExactly(3, 3);
        assertThat(health(first).getDetails()).containsEntry("links", Map.of(1, "ucx"));
    }

    @ConcurrentTest
    void aJoinThatTimesOutFailsTheFirstUseAndHealth() {
        FakeTicker ticker = contexts.useFakeTicker();
        GenericApplicationContext alone = contexts.startRank(TWO, "collectives.cluster.join-timeout=5m");
        contexts.awaitWaiting(1);
        ticker.advance(Duration.ofMinutes(5));

        assertThatThrownBy(alone.getBean(CollectiveTemplate.class)::barrier)
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("1 of 2");
        assertThat(health(alone).getStatus()).isEqualTo(Status.DOWN);
    }

    @ConcurrentTest
    void namedGroupsDivideTheWorld() {
        for (int rank = 0; rank < 3; rank++) {
            contexts.startRank(
                    "collectives.cluster.size=3",
                    "collectives.cluster.rank=" + rank,
                    "collectives.groups.parity.color=" + rank % 2,
                    "collectives.groups.node.split-by=host",
                    "collectives.groups.copy=");
        }

        assertThat(sumsOfWorldRanksIn("parity")).containsExactly(2, 1, 2);
        assertThat(sumsOfWorldRanksIn("node")).containsExactly(3, 3, 3);
        assertThat(sumsOfWorldRanksIn("copy")).containsExactly(3, 3, 3);
    }

    @ParameterizedTest(name = "{0} rounds, forcing ''{1}''")
    @Execution(ExecutionMode.CONCURRENT)
    @CsvSource({"0, '', true", "100, '', false", "100, star, true", "0, tree, false"})
    void aPlannerBeanRunsWhereItIsCheapestOrForced(int rounds, String forced, boolean runs) {
        StarBroadcast planner = new StarBroadcast("star", new Cost(rounds, rounds, rounds, 0));
        startWith(planner, TWO, "collectives.algorithm.broadcast=" + forced);
        startWith(planner, TWO, "collectives.algorithm.broadcast=" + forced);

        List<Integer> received = contexts.onEach(context -> {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
            int[] value = {40 + world.rank()};
            world.broadcast(value, 1);
            return value[0];
        });

        assertThat(received).containsExactly(41, 41);
        assertThat(planner.plannedRanks).isEqualTo(runs ? Set.of(0, 1) : Set.of());
    }

    @ConcurrentTest
    void ranksWithDifferentPlannersAreRefused() {
        startWith(new StarBroadcast("star", Cost.NONE), TWO);
        contexts.startRank(TWO);

        assertThat(contexts.onEach(context -> catchThrowable(context.getBean(CollectiveTemplate.class)::barrier)))
                .allSatisfy(refusal -> assertThat(refusal)
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("added Planners", "[star]"));
    }

    private List<Integer> sumsOfWorldRanksIn(String group) {
        return contexts.onEach(context -> context.getBean(group, CollectiveTemplate.class)
                .allReduce(context.getBean(CollectiveTemplate.class).rank(), ReduceOp.SUM));
    }

    private void startWith(Object bean, String... properties) {
        GenericApplicationContext context = contexts.prepareRank(properties);
        context.getBeanFactory().registerSingleton("own", bean);
        context.refresh();
    }
}
