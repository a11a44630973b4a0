package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.ElasticRunner;
import dev.collectives.PeerFailedException;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.testing.FakeTicker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** Jobs in a world of application contexts. */
class JobsTest {
    private static final String THREE = "collectives.cluster.size=3";

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    record Point(int x, int y) {}

    static final class Jobs {
        final List<Integer> seen = new CopyOnWriteArrayList<>();
        final CountDownLatch holding = new CountDownLatch(1);
        final CountDownLatch release = new CountDownLatch(1);

        @Bean
        CollectiveJob<Integer, Integer> sum() {
            return (world, value) -> {
                seen.add(value);
                return world.allReduce(value, ReduceOp.SUM) + world.rank();
            };
        }

        @Bean
        CollectiveJob<List<Point>, Point> last() {
            return (_, points) -> points.getLast();
        }

        @Bean
        CollectiveJob<Integer, Void> failOn() {
            return (world, rank) -> {
                if (world.rank() == rank) {
                    throw new IOException("no disk");
                }
                world.barrier();
                return null;
            };
        }

        @Bean
        CollectiveJob<Void, Void> failWithoutWords() {
            return (_, _) -> {
                throw new IOException() {
                    @Override
                    public String getMessage() {
                        throw new StackOverflowError();
                    }
                };
            };
        }

        @Bean
        CollectiveJob<Void, Void> hold() {
            return (_, _) -> {
                holding.countDown();
                release.await();
                return null;
            };
        }
    }

    private GenericApplicationContext start(String... properties) {
        GenericApplicationContext context = contexts.prepareRank(properties);
        context.registerBean(Jobs.class);
        context.refresh();
        return context;
    }

    private List<GenericApplicationContext> startThree(String... properties) {
        return IntStream.range(0, 3)
                .mapToObj(rank ->
                        start(Stream.concat(Stream.of(THREE, "collectives.cluster.rank=" + rank), Stream.of(properties))
                                .toArray(String[]::new)))
                .toList();
    }

    private static CollectiveJobs jobs(ApplicationContext context) {
        return context.getBean(CollectiveJobs.class);
    }

    @ConcurrentTest
    void jobsFromManyThreadsAndRanksRunInOneOrderBesideTheWorldsOwnCalls() {
        List<GenericApplicationContext> ranks = startThree();
        List<CompletableFuture<Integer>> results = IntStream.range(0, 150)
                .mapToObj(value -> CompletableFuture.supplyAsync(
                        () -> jobs(ranks.get(value % 3))
                                .submit("sum", value, Integer.class)
                                .join(),
                        Thread::startVirtualThread))
                .toList();

        assertThat(contexts.sums()).containsOnly(6);
        assertThat(results)
                .map(CompletableFuture::join)
                .isEqualTo(IntStream.range(0, 150)
                        .map(value -> 3 * value + value % 3)
                        .boxed()
                        .toList());
        assertThat(ranks.stream()
                        .map(rank -> List.copyOf(rank.getBean(Jobs.class).seen))
                        .distinct())
                .hasSize(1);
    }

    @ConcurrentTest
    void aJobThatThrowsFailsWithThatRanksCauseAndIdleRanksHaveNoDeadline() {
        contexts.useFakeTicker();
        List<GenericApplicationContext> ranks = startThree("collectives.timeout=3s");
        CompletableFuture<Void> elsewhere = jobs(ranks.getFirst()).submit("failOn", 2, Void.class);
        CompletableFuture<Void> here = jobs(ranks.getFirst()).submit("failOn", 0, Void.class);

        CollectiveException failure =
                (CollectiveException) catchThrowable(elsewhere::join).getCause();
        assertThat(failure).hasMessageContainingAll("rank 2 on", "IOException: no disk");
        assertThat(failure.ranks()).containsExactly(2);
        assertThatThrownBy(here::join).hasRootCauseInstanceOf(IOException.class);
        contexts.fastForward(Duration.ofSeconds(4)).join();
        assertThat(jobs(ranks.get(1)).submit("sum", 1, Long.class).join()).isEqualTo(4);
        assertThat(ranks.getFirst().getBean(CollectiveCluster.class).epoch()).isOne();
    }

    @ConcurrentTest
    void aRankThatLeavesFailsTheRunningJobAndTheQueuedOneRunsWithItsReplacement() throws InterruptedException {
        List<GenericApplicationContext> ranks = startThree();
        CompletableFuture<Void> running = jobs(ranks.getFirst()).submit("hold", null, Void.class);
        CompletableFuture<Integer> queued = jobs(ranks.getFirst()).submit("sum", 5, Integer.class);
        ranks.getLast().getBean(Jobs.class).holding.await();
        ranks.getLast().close();
        ranks.subList(0, 2).forEach(rank -> rank.getBean(Jobs.class).release.countDown());

        assertThatThrownBy(running::join)
                .cause()
                .isInstanceOf(CollectiveException.class)
                .hasMessageContaining("rank 2");
        assertThat(Contexts.awaitHealth(ranks.getFirst(), Status.OUT_OF_SERVICE).getDetails())
                .containsEntry("state", "recovering");
        start(THREE);
        assertThat(queued.join()).isEqualTo(15);
        Contexts.awaitHealth(ranks.getFirst(), Status.UP);
        ranks.getFirst().getBean(CollectiveCluster.class).recover();
        assertThat(ranks.getFirst().getBean(CollectiveCluster.class).epoch()).isEqualTo(2);
    }

    @ConcurrentTest
    void anApplicationThatUsesTheWorldItselfMustAcknowledgeARecovery() {
        List<GenericApplicationContext> ranks = startThree();
        assertThat(contexts.sums()).containsOnly(6);
        ranks.getLast().close();
        Contexts.awaitHealth(ranks.getFirst(), Status.OUT_OF_SERVICE);
        CollectiveTemplate world = ranks.getFirst().getBean(CollectiveTemplate.class);
        assertThatThrownBy(world::barrier).isInstanceOf(PeerFailedException.class);
        start(THREE);
        assertThat(jobs(ranks.getFirst()).submit("sum", 1, Integer.class).join())
                .isEqualTo(3);

        assertThatThrownBy(world::barrier)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContainingAll("[2]", "recover()");
        ranks.subList(0, 2)
                .forEach(rank -> rank.getBean(CollectiveCluster.class).recover());
        assertThat(contexts.sums()).containsOnly(6);
        assertThat(ranks.getFirst().getBean(CollectiveCluster.class).epoch()).isEqualTo(2);
    }

    @ConcurrentTest
    void aRankThatStaysInAFailedJobFailsTheQueueButNotTheWorld() throws InterruptedException {
        contexts.useFakeTicker();
        List<GenericApplicationContext> ranks = startThree("collectives.timeout=2s");
        ranks.subList(0, 2).forEach(rank -> rank.getBean(Jobs.class).release.countDown());
        CompletableFuture<Void> late = jobs(ranks.getFirst()).submit("hold", null, Void.class);
        CompletableFuture<Integer> queued = jobs(ranks.getFirst()).submit("sum", 1, Integer.class);

        ranks.getLast().getBean(Jobs.class).holding.await();
        CompletableFuture<Void> clock = contexts.fastForward(Duration.ofSeconds(4));

        assertThatThrownBy(late::join)
                .cause()
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("rank 2");
        assertThatThrownBy(queued::join).hasMessageContaining("still in a job");
        clock.join();
        ranks.getLast().getBean(Jobs.class).release.countDown();
        assertThat(jobs(ranks.getFirst()).submit("sum", 1, Integer.class).join())
                .isEqualTo(3);
        assertThat(ranks.getFirst().getBean(CollectiveCluster.class).epoch()).isOne();
    }

    @ConcurrentTest
    void theChoiceOfAJobAfterAFailedOneEndsAtItsDeadlineAndTheWorldRecovers() throws InterruptedException {
        FakeTicker ticker = contexts.useFakeTicker();
        List<GenericApplicationContext> ranks = startThree(
                "collectives.timeout=1m",
                "collectives.cluster.join-timeout=1h",
                "collectives.cluster.failure-timeout=365d");
        ranks.subList(0, 2).forEach(rank -> rank.getBean(Jobs.class).release.countDown());
        CompletableFuture<Void> late = jobs(ranks.getFirst()).submit("hold", null, Void.class);
        ranks.getLast().getBean(Jobs.class).holding.await();

        await().atMost(Duration.ofMinutes(1)).until(() -> {
            ticker.advance(Duration.ofMinutes(1));
            return ranks.subList(0, 2).stream()
                    .allMatch(rank -> "recovering"
                            .equals(Contexts.health(rank).getDetails().get("state")));
        });

        assertThat(late).isCompletedExceptionally();
        ranks.getLast().getBean(Jobs.class).release.countDown();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> ranks.getFirst().getBean(CollectiveCluster.class).epoch() == 2);
        assertThat(jobs(ranks.getFirst()).submit("sum", 1, Integer.class).join())
                .isEqualTo(3);
    }

    @ConcurrentTest
    void aJobThatThrowsIsReportedUnderItsOwnName() {
        CollectiveJobs jobs = jobs(startThree().getFirst());
        for (int rank : new int[] {0, 2}) {
            jobs.submit("sum", 1, Integer.class).join();
            assertThatThrownBy(jobs.submit("failOn", rank, Void.class)::join)
                    .hasMessageContainingAll("failed in job 'failOn'", "rank " + rank, "java.io.IOException: no disk")
                    .hasMessageNotContaining("'sum'");
        }
    }

    @ConcurrentTest
    void anElasticJobThatThrowsIsReportedAsSuch() {
        startThree();

        List<Throwable> failures = contexts.onEach(context ->
                catchThrowable(() -> context.getBean(ElasticRunner.class).run(Integer.class, () -> 0, (world, _) -> {
                    world.barrier();
                    if (world.rank() == 0) {
                        throw new IOException("no disk");
                    }
                    world.barrier();
                    return 0;
                })));

        assertThat(failures.getLast())
                .hasMessageContaining("failed in its elastic job with java.io.IOException: no disk");
    }

    @ConcurrentTest
    void jobsGoOnAfterAnErrorInTheHandlingOfAFailure() {
        CollectiveJobs jobs = jobs(start("collectives.cluster.size=1"));

        assertThatThrownBy(jobs.submit("failWithoutWords", null, Void.class)::join)
                .hasCauseInstanceOf(StackOverflowError.class);

        assertThat(jobs.submit("sum", 1, Integer.class).join()).isOne();
    }

    @ConcurrentTest
    void jobsGoOnAfterTheUsersOwnRecovery() {
        List<GenericApplicationContext> ranks = startThree();
        assertThat(jobs(ranks.getFirst()).submit("sum", 1, Integer.class).join())
                .isEqualTo(3);

        assertThat(contexts.onEach(context -> {
                    context.getBean(CollectiveCluster.class).recover();
                    return context.getBean(CollectiveCluster.class).epoch();
                }))
                .containsOnly(2L);
        assertThat(jobs(ranks.getLast()).submit("sum", 1, Integer.class).join()).isEqualTo(5);
    }

    @ConcurrentTest
    void mistakesFailAtOnceAndTheQueueIsBounded() throws InterruptedException {
        GenericApplicationContext alone = start("collectives.cluster.size=1", "collectives.limits.queued-jobs=2");
        CollectiveJobs jobs = jobs(alone);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("summ", 1, Integer.class))
                .withMessageContainingAll("'summ'", "[failOn, failWithoutWords, hold, last, sum]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.submit("sum", "one", Integer.class))
                .withMessageContaining("java.lang.Integer");
        assertThatIllegalArgumentException().isThrownBy(() -> jobs.submit("sum", 3.7, Integer.class));
        assertThat(jobs.submit("last", List.of(new Point(1, 2), new Point(3, 4)), Point.class)
                        .join())
                .isEqualTo(new Point(3, 4));
        assertThatThrownBy(jobs.submit("sum", 1, Point.class)::join).hasMessageContaining("which is no");

        CompletableFuture<Void> running = jobs.submit("hold", null, Void.class);
        alone.getBean(Jobs.class).holding.await();
        CompletableFuture<Integer> withdrawn = jobs.submit("sum", 7, Integer.class);
        CompletableFuture<Integer> queued = jobs.submit("sum", 8, Integer.class);
        assertThatIllegalStateException()
                .isThrownBy(() -> jobs.submit("sum", 9, Integer.class))
                .withMessageContaining("queued-jobs");
        withdrawn.cancel(false);
        alone.getBean(Jobs.class).release.countDown();
        assertThat(queued.join()).isEqualTo(8);
        assertThat(running).succeedsWithin(Duration.ofMinutes(1));
        assertThat(alone.getBean(Jobs.class).seen).containsExactly(1, 8);

        alone.close();
        assertThatIllegalStateException().isThrownBy(() -> jobs.submit("sum", 9, Integer.class));
    }

    @ConcurrentTest
    void aRankWithoutJobsIsNamed() {
        GenericApplicationContext first = start("collectives.cluster.size=2", "collectives.cluster.rank=0");
        contexts.startRank("collectives.cluster.size=2");

        assertThatThrownBy(jobs(first).submit("sum", 1, Integer.class)::join)
                .hasMessageContaining("Ranks [1] run no jobs");
        assertThat(contexts.sums()).containsOnly(3);
    }
}
