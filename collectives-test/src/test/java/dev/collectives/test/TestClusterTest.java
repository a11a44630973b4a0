package dev.collectives.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.testing.RankThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class TestClusterTest {
    @Test
    void resultsComeInRankOrderAndMayBeNull() {
        List<Integer> results = TestCluster.call(3, collectives -> collectives.rank() == 1 ? null : collectives.rank());
        assertThat(results).containsExactly(0, null, 2);
    }

    @Test
    void theFirstFailureIsThrownAndReleasesTheOtherRanks() {
        AssertionError first = new AssertionError("first");
        Queue<CollectiveException> released = new ConcurrentLinkedQueue<>();
        assertThatThrownBy(() -> TestCluster.run(3, collectives -> {
                    if (collectives.rank() == 2) {
                        throw first;
                    }
                    released.add(catchThrowableOfType(CollectiveException.class, collectives::barrier));
                    throw new AssertionError("a consequence");
                }))
                .isSameAs(first);
        assertThat(first.getSuppressed()).singleElement().asString().contains("Rank 2");
        assertThat(released)
                .hasSize(2)
                .allSatisfy(failure -> assertThat(failure.ranks()).containsExactly(2));
    }

    @Test
    void ranksThatWaitInAnotherGroupOrForAnyMessageAreReleasedToo() {
        Queue<CollectiveException> released = new ConcurrentLinkedQueue<>();
        assertThatThrownBy(() -> TestCluster.run(3, collectives -> {
                    CollectiveGroup group = collectives.duplicate();
                    collectives.barrier();
                    released.add(
                            switch (collectives.rank()) {
                                case 0 -> catchThrowableOfType(CollectiveException.class, group::barrier);
                                case 1 ->
                                    catchThrowableOfType(
                                            CollectiveException.class,
                                            () -> collectives.receive(
                                                    TypedBuffer.of(new int[1]), CollectiveTemplate.ANY_SOURCE, 0));
                                default -> {
                                    Thread.sleep(200);
                                    throw new ArithmeticException();
                                }
                            });
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThat(released)
                .hasSize(2)
                .allSatisfy(failure -> assertThat(failure.ranks()).containsExactly(2));
    }

    @Test
    void aCheckedExceptionComesAsACause() {
        IOException cause = new IOException("disk");
        assertThatIllegalStateException()
                .isThrownBy(() -> TestCluster.run(1, _ -> {
                    throw cause;
                }))
                .withCause(cause);
    }

    @Test
    void ranksThatAreStillClosingAtTheLimitAreNamed() {
        RankThreads.Work<Integer> work = new RankThreads.Work<>() {
            @Override
            public Integer run(int rank) {
                return rank;
            }

            @Override
            public void afterRun(int rank, Throwable failure) throws InterruptedException {
                new CountDownLatch(rank).await();
            }
        };

        assertThatIllegalStateException()
                .isThrownBy(() -> new RankThreads<Integer>(2, Duration.ofSeconds(1), Duration.ZERO).call(work))
                .withMessage("Ranks [1] have not ended within 1 s");
    }

    @Test
    void aRankThatBlocksOutsideTheLibraryIsShownAndInterruptedAtTheLimit() {
        AtomicBoolean interrupted = new AtomicBoolean();
        // The first world in a JVM could use up the limit by loading classes.
        TestCluster.run(2, _ -> {});

        IllegalStateException overdue = catchThrowableOfType(
                IllegalStateException.class,
                () -> TestCluster.run(2, Duration.ofSeconds(1), collectives -> {
                    if (collectives.rank() == 1) {
                        interrupted.set(catchThrowable(new CountDownLatch(1)::await) instanceof InterruptedException);
                    }
                }));

        assertThat(overdue).hasMessage("Ranks [1] have not ended within 1 s");
        assertThat(overdue.getSuppressed()[0])
                .hasMessage("Rank 1 is here")
                .hasStackTraceContaining("CountDownLatch.await");
        assertThat(interrupted).isTrue();
    }

    @Test
    void aClusterNeedsARankAndSomeTime() {
        assertThatIllegalArgumentException().isThrownBy(() -> TestCluster.run(0, _ -> {}));
        assertThatIllegalArgumentException().isThrownBy(() -> TestCluster.run(1, Duration.ZERO, _ -> {}));
    }
}
