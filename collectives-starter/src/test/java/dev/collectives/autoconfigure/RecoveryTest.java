package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.ElasticJob;
import dev.collectives.ElasticRunner;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.time.Timeouts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.support.GenericApplicationContext;

/** Recovery between application contexts. A context that closes is a rank that has left. */
class RecoveryTest {
    private static final Duration SHORT_JOIN_TIMEOUT = Duration.ofSeconds(5);

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    private final Map<Integer, List<ClusterEvent>> events = new ConcurrentHashMap<>();

    record Progress(int step, List<Integer> sizes) {
        static final Progress START = new Progress(0, List.of());

        Progress after(int size) {
            return new Progress(
                    step + 1,
                    Stream.concat(sizes.stream(), Stream.of(size)).distinct().toList());
        }
    }

    @ConcurrentTest
    void recoveringWithNobodyLostRenewsTheInjectedTemplatesAndClosesTheRest() {
        start(2, "collectives.groups.copy=");

        contexts.onEach(context -> {
            CollectiveTemplate world = world(context);
            CollectiveTemplate named = context.getBean("copy", CollectiveTemplate.class);
            CollectiveOperations<CollectiveRequest> async = world.async();
            CollectiveGroup other = world.duplicate();
            PersistentCollective persistent = world.persistent().barrier();
            if (world.rank() == 0) {
                world.abort(new Exception("a test"));
            }

            cluster(context).recover();

            assertThat(cluster(context).epoch()).isEqualTo(2);
            assertThat(named.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
            async.barrier().await();
            assertThatIllegalStateException().isThrownBy(other::barrier).withMessageContaining("closed");
            assertThatIllegalStateException().isThrownBy(persistent::start).withMessageContaining("closed");
            other.close();
            persistent.close();
            return true;
        });
        assertThat(contexts.sums()).containsOnly(3);
    }

    @ConcurrentTest
    @Tag("slow")
    void ranksCloseUpBelowFullSizeAndGetTheirNumbersBackWithAReplacement() {
        String minSize = "collectives.cluster.min-size=2";
        List<GenericApplicationContext> ranks = startWithShortJoinTimeout(3, minSize);
        ranks.getFirst().close();

        assertThat(pastJoinTimeout(() -> contexts.onEach(RecoveryTest::recover)))
                .containsExactly(0, 1);
        assertThat(contexts.sums()).containsOnly(3);

        startReplacement(3, minSize);
        assertThat(contexts.onEach(context -> ranks.contains(context)
                        ? recover(context)
                        : world(context).rank()))
                .containsExactly(1, 2, 0);
        assertThat(contexts.sums()).containsOnly(6);
        await().untilAsserted(() -> assertThat(events.get(2))
                .map(event -> event.getClass().getSimpleName() + " " + event.epoch())
                .containsExactly("Joined 1", "RankLost 1", "NewEpoch 2", "NewEpoch 3"));
    }

    @ConcurrentTest
    @Tag("slow")
    void aRecoveryWithTooFewSaysSoAndMayBeTriedAgain() {
        List<GenericApplicationContext> ranks = startWithShortJoinTimeout(2);
        ranks.getFirst().close();

        assertThat(pastJoinTimeout(() -> catchThrowable(cluster(ranks.getLast())::recover)))
                .isInstanceOfSatisfying(
                        CollectiveTimeoutException.class,
                        failure -> assertThat(failure.ranks()).containsExactly(0))
                .hasMessageContainingAll("1 of its 2", "min-size");

        startReplacement(2);
        cluster(ranks.getLast()).recover();
        assertThat(contexts.sums()).containsOnly(3);
    }

    @ConcurrentTest
    void anElasticJobShrinksAndThenGrowsAtACommit() {
        String minSize = "collectives.cluster.min-size=1";
        List<GenericApplicationContext> ranks = startWithShortJoinTimeout(2, minSize);
        CountDownLatch underWay = new CountDownLatch(1);
        CountDownLatch shrunk = new CountDownLatch(1);
        Function<ApplicationContext, CompletableFuture<Progress>> run = context -> CompletableFuture.supplyAsync(
                () -> context.getBean(ElasticRunner.class).run(Progress.class, () -> Progress.START, (world, state) -> {
                    while (world.size() == 1 || !state.get().sizes().contains(1)) {
                        state.commit(state.get().after(world.size()));
                        (world.size() == 1 ? shrunk : underWay).countDown();
                        Thread.sleep(5);
                    }
                    return state.get();
                }),
                task -> new Thread(task).start());
        List<CompletableFuture<Progress>> results = ranks.stream().map(run).toList();

        await().until(() -> underWay.getCount() == 0);
        ranks.getFirst().close();
        Contexts.awaitHealth(ranks.getLast(), Status.OUT_OF_SERVICE);
        contexts.fastForward(SHORT_JOIN_TIMEOUT).join();
        await().atMost(Duration.ofMinutes(1)).until(() -> shrunk.getCount() == 0);
        CompletableFuture<Progress> replacement = run.apply(startReplacement(2, minSize));
        contexts.fastForward(Timeouts.RENDEZVOUS_RENEWAL.multipliedBy(2))
                .join(); // A rank needs two polls to see a spare.
        Progress newcomers = replacement.join();

        assertThat(newcomers).isEqualTo(results.getLast().join());
        assertThat(newcomers.sizes()).containsExactly(2, 1);
        assertThat(results.getFirst()).isCompletedExceptionally();
    }

    @ConcurrentTest
    void anElasticJobsOwnExceptionEndsItOnAllRanks() {
        start(2);

        assertThat(contexts.onEach(context -> catchThrowable(() -> context.getBean(ElasticRunner.class)
                        .run(int[].class, () -> new int[1], (world, state) -> {
                            if (world.rank() == 1) {
                                throw new IOException("no such file");
                            }
                            while (true) {
                                state.commit(state.get());
                            }
                        }))))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContaining("no such file"));
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(booleans = {false, true})
    void anExceptionAtTheEndOfAnElasticJobReachesRanksThatHaveReturnedOrWaitInAnotherGroup(boolean waiting) {
        start(2, "collectives.groups.copy=");

        assertThat(contexts.onEach(context -> catchThrowable(() -> context.getBean(ElasticRunner.class)
                        .run(int[].class, () -> new int[1], (world, state) -> {
                            if (world.rank() == 0) {
                                Thread.sleep(300);
                                throw new IOException("disk full");
                            }
                            if (waiting) {
                                context.getBean("copy", CollectiveTemplate.class)
                                        .barrier();
                            }
                            return state.get();
                        }))))
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(CollectiveException.class)
                        .hasMessageContaining("disk full"));
    }

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void anElasticJobOutlivesAnInterruptedRankAndALateReplacement(boolean inACall) {
        List<GenericApplicationContext> ranks = startWithShortJoinTimeout(2);
        ElasticJob<int[]> job = (world, state) -> {
            if (state.get()[0] == 0) {
                state.commit(new int[] {42});
                if (world.rank() == 0) {
                    Thread.currentThread().interrupt();
                }
                if (world.rank() == 0 && !inACall) {
                    Thread.sleep(Duration.ofMinutes(1));
                }
                world.receive(TypedBuffer.of(new int[1]), 1 - world.rank(), 0);
            }
            return state.get();
        };
        Function<ApplicationContext, int[]> run =
                context -> context.getBean(ElasticRunner.class).run(int[].class, () -> new int[1], job);

        assertThat(pastJoinTimeout(() -> contexts.onEach(context -> catchThrowable(() -> run.apply(context))))
                        .getLast())
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("1 of its 2");
        ranks.getFirst().close();
        startReplacement(2);

        assertThat(contexts.onEach(context -> run.apply(context)[0])).containsExactly(42, 42);
        assertThat(events.get(1))
                .filteredOn(ClusterEvent.RankLost.class::isInstance)
                .hasSize(1);
    }

    @ConcurrentTest
    void everyIdleRankHearsOfOneThatLeaves() {
        // Only the loss of a Hazelcast member tells the ranks that do not watch this one.
        formed(IntStream.range(0, 7).mapToObj(rank -> startAs(contexts.prepare(), 7, rank)))
                .getFirst()
                .close();

        await().untilAsserted(() -> assertThat(IntStream.range(1, 7).mapToObj(events::get))
                .allMatch(heard -> heard.getLast() instanceof ClusterEvent.RankLost lost
                        && lost.member().rank() == 0));
    }

    @ConcurrentTest
    void aWorldOfOneRecoversAndRunsElasticJobs() {
        ApplicationContext alone = contexts.start();

        assertThat(recover(alone)).isZero();
        assertThat(alone.getBean(ElasticRunner.class).run(long[].class, () -> new long[] {1}, (_, state) -> {
                    state.commit(new long[] {state.get()[0] + 1});
                    return state.get();
                }))
                .containsExactly(2);
    }

    @ConcurrentTest
    void actuatorMasksTheSecretEvenWhereItShowsValues() {
        Sanitizer sanitizer = new Sanitizer(contexts.start("collectives.cluster.secret=in-a-line")
                .getBeansOfType(SanitizingFunction.class)
                .values());
        assertThat(sanitizer.sanitize(new SanitizableData(null, "sun.java.command", "app --x=in-a-line"), true))
                .isEqualTo(SanitizableData.SANITIZED_VALUE);

        for (String key : List.of("collectives.cluster.secret", "COLLECTIVES_CLUSTER_SECRET")) {
            assertThat(sanitizer.sanitize(new SanitizableData(null, key, "hush"), true))
                    .isEqualTo(SanitizableData.SANITIZED_VALUE);
        }
        assertThat(sanitizer.sanitize(new SanitizableData(null, "collectives.cluster.name", "job"), true))
                .isEqualTo("job");
    }

    private List<GenericApplicationContext> start(int size, String... properties) {
        return formed(IntStream.range(0, size).mapToObj(rank -> startAs(contexts.prepareRank(properties), size, rank)));
    }

    /**
     * Starts a world whose ranks, except rank 0, wait only a few seconds for a replacement. The test then closes rank
     * 0.
     */
    private List<GenericApplicationContext> startWithShortJoinTimeout(int size, String... properties) {
        contexts.useFakeTicker();
        return formed(IntStream.range(0, size).mapToObj(rank -> {
            GenericApplicationContext context = contexts.prepareRank(properties);
            if (rank > 0) {
                TestPropertyValues.of("collectives.cluster.join-timeout=" + SHORT_JOIN_TIMEOUT.toSeconds() + "s")
                        .applyTo(context);
            }
            return startAs(context, size, rank);
        }));
    }

    /** Runs an action that waits for a replacement until the join timeout, and makes that time pass quickly. */
    private <T> T pastJoinTimeout(Supplier<T> action) {
        CompletableFuture<Void> clock = contexts.fastForward(SHORT_JOIN_TIMEOUT);
        T result = action.get();
        clock.join();
        return result;
    }

    private GenericApplicationContext startReplacement(int size, String... properties) {
        return startAs(contexts.prepareRank(properties), size, 0);
    }

    private List<GenericApplicationContext> formed(Stream<GenericApplicationContext> started) {
        List<GenericApplicationContext> ranks = started.toList();
        assertThat(contexts.sums()).hasSameSizeAs(ranks);
        return ranks;
    }

    private GenericApplicationContext startAs(GenericApplicationContext context, int size, int rank) {
        TestPropertyValues.of("collectives.cluster.size=" + size, "collectives.cluster.rank=" + rank)
                .applyTo(context);
        context.addApplicationListener(event -> {
            if (event instanceof PayloadApplicationEvent<?> wrapped
                    && wrapped.getPayload() instanceof ClusterEvent change) {
                events.computeIfAbsent(rank, _ -> new CopyOnWriteArrayList<>()).add(change);
            }
        });
        context.refresh();
        return context;
    }

    private static int recover(ApplicationContext context) {
        cluster(context).recover();
        return world(context).rank();
    }

    private static CollectiveCluster cluster(ApplicationContext context) {
        return context.getBean(CollectiveCluster.class);
    }

    private static CollectiveTemplate world(ApplicationContext context) {
        return context.getBean(CollectiveTemplate.class);
    }
}
