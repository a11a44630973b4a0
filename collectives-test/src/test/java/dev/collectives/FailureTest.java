package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.config.Limits;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.testing.LocalCluster;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the failures that break a group while all its processes are alive, and the error that each rank gets. */
class FailureTest {
    private static final int LONG = 4 << 20;
    private static final MemorySegment ONES =
            MemorySegment.ofArray(new byte[3 * LONG]).fill((byte) 1);
    private static final MemorySegment SEVENS =
            MemorySegment.ofArray(new byte[3 * LONG]).fill((byte) 7);

    /** No test waits this long, because a {@link TimeSkip} jumps over it. */
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private static CollectiveException failureOf(ThrowingCallable calls) {
        return catchThrowableOfType(CollectiveException.class, calls);
    }

    private static void untilBroken(CollectiveTemplate group) {
        while (true) {
            group.barrier();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutNamesTheRanksThatHaveNotEnteredOnEveryRank(LinkMode link) {
        CountDownLatch failed = new CountDownLatch(4);
        TimeSkip skip = new TimeSkip(4, TIMEOUT);
        skip.run(link, 6, world -> {
            boolean late = world.rank() == 3 || world.rank() == 5;
            if (late) {
                failed.await();
            } else {
                skip.beforeWaiting();
            }
            CollectiveException failure = failureOf(() -> untilBroken(world.withTimeout(TIMEOUT)));
            failed.countDown();

            assertThat(failure)
                    .isInstanceOf(CollectiveTimeoutException.class)
                    .hasMessageContainingAll("'world'", "barrier #", "rank 3 on ", "not entered");
            assertThat(failure.ranks()).containsExactly(3, 5);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aMismatchIsDetectedWhenBothRanksOnlyReceive(LinkMode link) {
        // A rank compares its call with its peer's after half a second.
        TimeSkip skip = new TimeSkip(2, Duration.ofMillis(600));
        skip.run(link, 2, world -> {
            skip.beforeWaiting();
            assertThat(failureOf(() -> world.broadcast(new int[1], 1 - world.rank())))
                    .isInstanceOf(CollectiveMismatchException.class)
                    .hasMessageContainingAll("root 0", "root 1");
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAbortReachesRanksThatWaitForAHealthyRankAndAffectsNoOtherGroup(LinkMode link) {
        link.run(4, world -> {
            try (CollectiveGroup group = world.duplicate()) {
                if (world.rank() == 2) {
                    group.abort(new IllegalStateException("disk full"));
                }
                CollectiveException failure =
                        failureOf(() -> group.receive(TypedBuffer.of(new int[1]), world.rank() == 0 ? 1 : 0, 0));

                assertThat(failure).hasMessageContaining("disk full");
                assertThat(failure.ranks()).containsExactly(2);
                assertThat(failureOf(group::barrier)).hasMessage(failure.getMessage());
            }
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(4);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptAbortsTheGroupAndStaysSet(boolean virtual) {
        LinkMode.SHARED_MEMORY.runInNewWorld(3, world -> {
            CompletableFuture<CollectiveException> failure = new CompletableFuture<>();
            AtomicBoolean staysSet = new AtomicBoolean();
            Thread waiter = (virtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
                CollectiveException thrown =
                        failureOf(() -> world.receive(TypedBuffer.of(new int[1]), CollectiveTemplate.ANY_SOURCE, 0));
                staysSet.set(Thread.interrupted());
                failure.complete(thrown);
            });
            if (world.rank() == 1) {
                waiter.interrupt();
            }

            assertThat(failure.get()).hasMessageContaining("interrupted");
            assertThat(failure.get().ranks()).containsExactly(1);
            assertThat(staysSet.get()).isEqualTo(world.rank() == 1);
        });
    }

    @ParameterizedTest
    @EnumSource
    void anOperatorsExceptionReachesEveryRank(LinkMode link) {
        link.runInNewWorld(4, world -> {
            ReduceOp faulty = ReduceOp.commutative("faulty", (left, _, result, _) -> {
                if (world.rank() == 3) {
                    throw new ArithmeticException("overflow");
                }
                result.copyFrom(left);
            });
            CollectiveException failure = failureOf(() -> {
                world.allReduce(new long[10], faulty);
                untilBroken(world);
            });

            assertThat(failure).hasMessageContaining("overflow");
            assertThat(failure.ranks()).containsExactly(3);
            assertThat(failure.getCause() instanceof ArithmeticException).isEqualTo(world.rank() == 3);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aRankThatClosesIsNamedAsHavingLeftAndGroupsWithoutItGoOn(LinkMode link) {
        CyclicBarrier allHaveSplit = new CyclicBarrier(4);
        Clusters.inWorlds(4, link.settings(), process -> {
            CollectiveTemplate world = process.template();
            CollectiveGroup half = world.split(world.rank() / 2, 0);
            allHaveSplit.await();
            if (world.rank() == 3) {
                process.close();
                return;
            }
            CollectiveException failure = failureOf(world::barrier);

            assertThat(failure).isInstanceOf(PeerFailedException.class).hasMessageContaining("has left");
            assertThat(failure.ranks()).containsExactly(3);
            if (world.rank() < 2) {
                assertThat(half.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
            } else {
                assertThat(failureOf(half::barrier).ranks()).containsExactly(1);
            }
            try (CollectiveGroup survivors = world.shrink()) {
                assertThat(survivors
                                .allGatherV(TypedBuffer.of(new int[] {world.rank()}))
                                .ints())
                        .containsExactly(0, 1, 2);
            }
        });
    }

    /** Together, the three kinds of memory use every protocol. */
    @ParameterizedTest
    @EnumSource
    void afterAnAbortInMidTransferNothingIsWrittenAndNoResultIsWrong(LinkMode link) {
        Clusters.inWorlds(3, link.settings(), process -> {
            CollectiveTemplate world = process.template();
            Random random = new Random(1);
            try (Arena confined = Arena.ofConfined();
                    SharedBuffer shared = world.allocate(DataType.INT8, 3L * LONG)) {
                List<TypedBuffer> kinds = List.of(
                        TypedBuffer.of(new byte[3 * LONG]),
                        TypedBuffer.of(confined.allocate(3L * LONG), DataType.INT8),
                        shared);
                for (int round = 0; round < Soak.size(9, 18); round++) {
                    abortAtRandom(world, kinds.get(round % 3), random.nextInt(3), random.nextInt(20_000_000));
                }
            }
            Clusters.await()
                    .until(() -> process.engine().locked(process.engine().transport()::openResources) == 1);
            world.barrier();
        });
    }

    private static void abortAtRandom(CollectiveTemplate world, TypedBuffer all, int aborter, long afterNanos)
            throws InterruptedException {
        TypedBuffer own = all.slice((long) world.rank() * LONG, LONG);
        try (CollectiveGroup group = world.duplicate()) {
            own.segment().fill((byte) 1);
            Thread.ofPlatform().start(() -> {
                LockSupport.parkNanos(afterNanos);
                if (world.rank() == aborter) {
                    group.abort(new Exception("enough"));
                }
            });
            CollectiveException failure = failureOf(() -> {
                while (true) {
                    group.allGather(own, all);
                    assertThat(all.segment().mismatch(ONES)).isEqualTo(-1);
                }
            });
            all.segment().fill((byte) 7);

            assertThat(failure.ranks()).as(failure.getMessage()).containsExactly(aborter);
            world.barrier();
            Thread.sleep(10);
            assertThat(all.segment().mismatch(SEVENS)).isEqualTo(-1);
        }
    }

    @Test
    void aBrokenGroupWithNoLostRankShrinksToAllItsRanksRepeatedly() {
        CyclicBarrier allHaveSummed = new CyclicBarrier(5);
        LinkMode.SHARED_MEMORY.runInNewWorld(5, world -> {
            CollectiveTemplate group = world;
            for (int round = 0; round < 5; round++) {
                if (world.rank() == round) {
                    group.abort(new Exception("again"));
                }
                CollectiveTemplate broken = group;
                assertThat(failureOf(() -> untilBroken(broken)).ranks()).containsExactly(round);
                group = broken.shrink();
                assertThat(group.rank()).isEqualTo(world.rank());
                assertThat(group.allReduce(1, ReduceOp.SUM)).isEqualTo(5);
                allHaveSummed.await();
            }
        });
    }

    @Test
    void aShrinkThatARankDoesNotCallNamesItAndCanBeRepeated() {
        CountDownLatch timedOut = new CountDownLatch(2);
        TimeSkip skip = new TimeSkip(2, TIMEOUT);
        skip.run(LinkMode.SHARED_MEMORY, 3, world -> {
            if (world.rank() < 2) {
                skip.beforeWaiting();
                CollectiveException failure = failureOf(world.withTimeout(TIMEOUT)::shrink);
                assertThat(failure).isInstanceOf(CollectiveTimeoutException.class);
                assertThat(failure.ranks()).containsExactly(2);
                timedOut.countDown();
            }
            timedOut.await();
            assertThat(world.shrink().allReduce(1, ReduceOp.SUM)).isEqualTo(3);
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anObjectBeyondTheLimitOfItsSenderOrOfAReceiverIsRefused(int strict) {
        WorldSettings plain = LinkMode.SHARED_MEMORY.settings();
        List<CollectiveException> failures = LocalCluster.call(
                2,
                rank -> rank == strict ? plain.with(plain.membership(), new Limits(100, 10, 10)) : plain,
                world -> failureOf(() -> {
                    world.template().objects().broadcast("x".repeat(200), String.class, 0);
                    untilBroken(world.template());
                }));

        assertThat(failures).allSatisfy(failure -> {
            assertThat(failure).hasMessageContaining("collectives.limits.object-size allows 100");
            assertThat(failure.ranks()).containsExactly(strict);
        });
    }

    @Test
    void aCallBeyondTheQueuesLimitIsRefusedAndBreaksNothing() {
        WorldSettings plain = LinkMode.SHARED_MEMORY.settings();
        CountDownLatch refused = new CountDownLatch(1);
        Clusters.inWorlds(2, plain.with(plain.membership(), new Limits(100, 10, 10)), process -> {
            CollectiveTemplate world = process.template();
            if (world.rank() == 1) {
                refused.await();
            }
            List<CollectiveRequest> requests =
                    Stream.generate(() -> world.async().barrier()).limit(11).toList();
            if (world.rank() == 0) {
                assertThatIllegalStateException()
                        .isThrownBy(() -> world.async().barrier())
                        .withMessageContaining("collectives.limits.queued-calls");
                refused.countDown();
            }
            requests.forEach(CollectiveRequest::await);
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }
}
