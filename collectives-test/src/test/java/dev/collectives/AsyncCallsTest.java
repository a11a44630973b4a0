package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AsyncCallsTest {
    @ParameterizedTest
    @EnumSource
    @Optimized
    void aCallFinishesWhileItsCallerSleeps(LinkMode link) {
        link.run(3, collectives -> {
            double[] values = new double[2 << 20];
            double[] sums = new double[values.length];
            Arrays.fill(values, 1);
            Arrays.fill(sums, 3);
            CollectiveRequest request = collectives.async().allReduce(values, ReduceOp.SUM);
            // Polls the array, because polling the request would make progress on the call.
            Clusters.await().atMost(Duration.ofMinutes(1)).until(() -> Arrays.equals(values, sums));
            request.await();
            assertThat(request.isDone()).isTrue();
        });
    }

    @ParameterizedTest
    @EnumSource
    void callsRunInTheOrderOfTheirStartsAndABlockingOneQueuesBehind(LinkMode link) {
        link.run(3, collectives -> {
            long[] values = new long[50_000];
            Arrays.fill(values, collectives.rank());
            List<CollectiveRequest> requests = new ArrayList<>();
            requests.add(collectives.async().broadcast(values, 2));
            for (int i = 0; i < 10; i++) {
                requests.add(collectives.async().allReduce(values, ReduceOp.SUM));
            }
            collectives.barrier();
            assertThat(requests).allMatch(CollectiveRequest::isDone);
            assertThat(values).containsOnly(2 * 59_049);
        });
    }

    @Test
    void aStartDoesNotWaitForOtherRanksAndCancellingItsFutureDoesNotStopIt() {
        CountDownLatch cancelled = new CountDownLatch(1);
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            int[] values = {1};
            if (collectives.rank() == 0) {
                CollectiveRequest request = collectives.async().allReduce(values, ReduceOp.SUM);
                assertThat(request.toFuture().cancel(true)).isTrue();
                assertThat(request.isDone()).isFalse();
                CompletableFuture<Void> another = request.toFuture();
                cancelled.countDown();
                another.get();
                assertThat(request.toFuture()).isCompleted();
                assertThatIllegalStateException().isThrownBy(request::envelope);
            } else {
                cancelled.await();
                collectives.allReduce(values, ReduceOp.SUM);
            }
            assertThat(values).containsExactly(2);
        });
    }

    @Test
    void aDependentStageMayMakeTheNextCall() {
        LinkMode.SHARED_MEMORY.run(3, collectives -> {
            int[] values = {1};
            CompletableFuture<Void> chain = CompletableFuture.completedFuture(null);
            for (int i = 0; i < 5; i++) {
                chain = chain.thenCompose(
                        _ -> collectives.async().allReduce(values, ReduceOp.SUM).toFuture());
            }
            assertThat(chain.thenApply(_ -> collectives.allReduce(values[0], ReduceOp.SUM))
                            .get())
                    .isEqualTo(729);
        });
    }

    @Test
    void manyThreadsMayAwaitOneRequest() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            int[] values = IntStream.range(0, 1 << 20).toArray();
            CollectiveRequest request = collectives.async().allReduce(values, ReduceOp.SUM);
            Callable<Integer> last = () -> {
                request.await();
                return values[values.length - 1];
            };
            try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
                assertThat(threads.invokeAll(Collections.nCopies(3, last)))
                        .extracting(Future::resultNow)
                        .containsOnly(2 * (values.length - 1));
            }
        });
    }

    @Test
    void anAwaitedRequestStaysDoneWhileLaterCallsArePending() {
        CountDownLatch checked = new CountDownLatch(1);
        LinkMode.SHARED_MEMORY.runInNewWorld(2, collectives -> {
            int[] first = {1};
            long[] second = {5, 6};
            CollectiveRequest done = collectives.async().allReduce(first, ReduceOp.SUM);
            done.await();
            if (collectives.rank() == 1) {
                checked.await();
            }
            CollectiveRequest pending = collectives.async().broadcast(second, 1);
            if (collectives.rank() == 0) {
                assertThat(pending.isDone()).isFalse();
                assertThat(done.isDone()).isTrue();
                assertThat(done.toFuture()).isCompleted();
                done.await();
                checked.countDown();
            }
            pending.await();
            assertThat(first).containsExactly(2);
        });
    }
}
