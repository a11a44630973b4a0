package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveCluster;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ConcurrentTest;
import dev.collectives.ElasticRunner;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Worlds that take in spares beyond their first size. */
class GrowthTest {
    private static final int TERMS = 1000;

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    private GenericApplicationContext start(int size, int maxSize, String rank) {
        return contexts.startRank(
                "collectives.cluster.size=" + size,
                "collectives.cluster.max-size=" + maxSize,
                "collectives.cluster.rank=" + rank);
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> body) {
        return CompletableFuture.supplyAsync(body, task -> new Thread(task).start());
    }

    /** Each step adds the numbers below {@link #TERMS}, which the ranks share. The state is the steps, the sum and the first size. */
    private static CompletableFuture<long[]> sumUntilFour(ApplicationContext context, Semaphore commits) {
        return inBackground(() -> context.getBean(ElasticRunner.class)
                .run(long[].class, () -> new long[3], (world, state) -> {
                    for (int left = 3; left > 0; left -= world.size() == 4 ? 1 : 0) {
                        long own = LongStream.range(0, TERMS)
                                .filter(term -> term % world.size() == world.rank())
                                .sum();
                        long[] now = state.get();
                        state.commit(new long[] {
                            now[0] + 1, now[1] + world.allReduce(own, ReduceOp.SUM), now[0] == 0 ? world.size() : now[2]
                        });
                        commits.release();
                        Thread.sleep(5);
                    }
                    return state.get();
                }));
    }

    @ConcurrentTest
    void anElasticJobGrowsFromTwoToFourWithTheRightResult() throws InterruptedException {
        Semaphore commits = new Semaphore(0);
        List<CompletableFuture<long[]>> results = new ArrayList<>();
        results.add(sumUntilFour(start(2, 4, ""), commits));
        results.add(sumUntilFour(start(2, 4, ""), commits));
        commits.acquire(10);
        results.add(sumUntilFour(start(2, 4, "3"), commits));
        results.add(sumUntilFour(start(2, 4, ""), commits));

        long steps = results.getFirst().join()[0];
        assertThat(results)
                .allSatisfy(
                        result -> assertThat(result.join()).containsExactly(steps, steps * TERMS * (TERMS - 1) / 2, 2));
        assertThat(contexts.onEach(
                        context -> context.getBean(CollectiveTemplate.class).rank()))
                .endsWith(3, 2);
    }

    @ConcurrentTest
    void aWorldOfOneGrowsAtARecoveryToItsLimitAndWaitsForNoRankBeyondItsSize() {
        // It asks for a rank that the first world does not have, and so must not form that.
        GenericApplicationContext second = start(1, 2, "1");
        CollectiveCluster first = start(1, 2, "").getBean(CollectiveCluster.class);
        assertThat(first.members()).hasSize(1);
        GenericApplicationContext third = start(1, 2, "1");

        while (first.members().size() == 1) {
            first.recover();
        }
        assertThat(first.members()).hasSize(2);

        second.close();
        third.close();
        first.recover();
        assertThat(contexts.sums()).containsExactly(1);
    }

    @Test
    @Tag("slow")
    void processesThatStartTheirOwnMembersTogetherFormOneWorld() {
        Semaphore commits = new Semaphore(0);
        List<CompletableFuture<long[]>> results = Stream.generate(
                        () -> contexts.start("collectives.cluster.size=1", "collectives.cluster.max-size=4"))
                .limit(4)
                .map(context -> sumUntilFour(context, commits))
                .toList();

        assertThat(results)
                .allSatisfy(result -> assertThat(result.join())
                        .isEqualTo(results.getFirst().join())
                        .endsWith(1));
    }

    @ConcurrentTest
    void badLimitsAreRefusedByName() {
        assertThatThrownBy(() -> start(3, 2, "")).rootCause().hasMessageContaining("collectives.cluster.max-size");
        assertThatThrownBy(() -> start(2, 4, "4")).rootCause().hasMessageContaining("max-size is 4");

        start(1, 2, "").getBean(CollectiveTemplate.class).barrier();
        assertThatThrownBy(start(1, 3, "").getBean(CollectiveTemplate.class)::barrier)
                .hasMessageContaining("collectives.cluster.max-size is 3 here, but 2");
    }
}
