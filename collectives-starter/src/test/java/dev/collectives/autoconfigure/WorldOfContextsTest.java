package dev.collectives.autoconfigure;

import static dev.collectives.autoconfigure.Contexts.awaitHealth;
import static dev.collectives.autoconfigure.Contexts.health;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.plan.Cost;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.support.GenericApplicationContext;

/** Several contexts as one world, on real Hazelcast and real UCX. */
class WorldOfContextsTest {
    private static final String TWO = "collectives.cluster.size=2";

    private final Contexts contexts = new Contexts();

    @AfterEach
    void close() {
        contexts.close();
        Hazelcast.shutdownAll();
    }

    @Test
    void threeContextsReduceAndLeaveNothingRunning() {
        for (int i = 0; i < 3; i++) {
            contexts.start("collectives.cluster.size=3");
        }

        assertThat(contexts.sums()).containsExactly(6, 6, 6);

        contexts.close();
        assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("collectives-")));
    }

    @Test
    void healthFollowsTheWorldFromFormingToBroken() {
        GenericApplicationContext first = contexts.start(TWO, "collectives.cluster.rank=1");
        assertThat(health(first).getStatus()).isEqualTo(Status.OUT_OF_SERVICE);

        GenericApplicationContext second = contexts.start(TWO);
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

    @Test
    void ucxPropertiesReachTheLinks() {
        String tcp = "collectives.ucx.transports=tcp";
        GenericApplicationContext first = contexts.start(TWO, tcp, "collectives.cluster.rank=0");
        contexts.start(TWO, tcp);

        assertThat(contexts.sums()).containsExactly(3, 3);
        assertThat(health(first).getDetails()).containsEntry("links", Map.of(1, "ucx"));
    }

    @Test
    void aJoinThatTimesOutFailsTheFirstUseAndHealth() {
        GenericApplicationContext alone = contexts.start(TWO, "collectives.cluster.join-timeout=3s");

        assertThatThrownBy(alone.getBean(CollectiveTemplate.class)::barrier)
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("1 of 2");
        assertThat(health(alone).getStatus()).isEqualTo(Status.DOWN);
    }

    @Test
    void closingDuringTheJoinReleasesCallersAndThePort() {
        GenericApplicationContext alone = contexts.start(TWO);
        CompletableFuture<Void> call = CompletableFuture.runAsync(alone.getBean(CollectiveTemplate.class)::barrier);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Hazelcast.getAllHazelcastInstances().size() == 1);

        alone.close();

        assertThatThrownBy(call::join).hasCauseInstanceOf(CollectiveException.class);
        assertThat(Loopback.isFree(contexts.port)).isTrue();
    }

    @Test
    void closingAtOnceLeavesNoMember() {
        contexts.start(TWO).close();

        assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
    }

    @Test
    void callsEndBeforeHazelcastStops() {
        GenericApplicationContext first = contexts.start(TWO);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> Hazelcast.getAllHazelcastInstances().size() == 1);
        HazelcastInstance member =
                Hazelcast.getAllHazelcastInstances().iterator().next();
        contexts.start(TWO);
        assertThat(contexts.sums()).containsExactly(3, 3);
        CompletableFuture<Void> call = CompletableFuture.runAsync(first.getBean(CollectiveTemplate.class)::barrier);
        CompletableFuture<Throwable> callWhenHazelcastStopped = new CompletableFuture<>();
        member.getLifecycleService().addLifecycleListener(event -> {
            if (event.getState() == LifecycleState.SHUTTING_DOWN) {
                await().until(call::isDone);
                callWhenHazelcastStopped.complete(call.exceptionNow());
            }
        });

        first.close();

        assertThat(callWhenHazelcastStopped.getNow(null)).isInstanceOf(RuntimeException.class);
    }

    @Test
    void theApplicationsOwnMemberAndClientAreUsedAndLeftRunning() {
        HazelcastInstance member = Hazelcast.newHazelcastInstance(Loopback.memberConfig());
        HazelcastInstance client = Loopback.clientOf(member);
        try {
            for (HazelcastInstance own : List.of(member, client)) {
                assertThat(WorldFactory.addressOf(own)).contains(Loopback.ADDRESS);
                startWith(own, TWO);
            }

            assertThat(contexts.sums()).containsExactly(3, 3);
            assertThat(Hazelcast.getAllHazelcastInstances()).containsExactly(member);
            contexts.close();
            assertThat(client.getLifecycleService().isRunning()).isTrue();
            assertThat(member.getLifecycleService().isRunning()).isTrue();
        } finally {
            client.shutdown();
        }
    }

    @Test
    void embeddedModePassesOverTheApplicationsOwn() {
        HazelcastInstance member = Hazelcast.newHazelcastInstance(Loopback.memberConfig());
        startWith(member, TWO, "collectives.cluster.hazelcast=embedded");
        contexts.start(TWO);

        assertThat(contexts.sums()).containsExactly(3, 3);
        assertThat(member.getDistributedObjects()).isEmpty();
    }

    @Test
    void namedGroupsDivideTheWorld() {
        for (int rank = 0; rank < 3; rank++) {
            contexts.start(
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

    @Test
    void ranksWithDifferentPlannersAreRefused() {
        startWith(new StarBroadcast("star", Cost.NONE), TWO);
        contexts.start(TWO);

        assertThat(contexts.onEach(context -> catchThrowable(context.getBean(CollectiveTemplate.class)::barrier)))
                .allSatisfy(refusal -> assertThat(refusal)
                        .isInstanceOf(CollectiveMismatchException.class)
                        .hasMessageContainingAll("Planner beans", "[star]"));
    }

    private List<Integer> sumsOfWorldRanksIn(String group) {
        return contexts.onEach(context -> context.getBean(group, CollectiveTemplate.class)
                .allReduce(context.getBean(CollectiveTemplate.class).rank(), ReduceOp.SUM));
    }

    private void startWith(Object bean, String... properties) {
        GenericApplicationContext context = contexts.prepare(properties);
        context.getBeanFactory().registerSingleton("own", bean);
        context.refresh();
    }
}
