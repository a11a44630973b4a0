package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Checks memory that becomes unreachable or is closed during a call. Rank 0 starts its call and acts on the memory
 * before rank 1 enters.
 */
class BufferLifetimeTest {
    private static final int LENGTH = 1 << 20;

    private final CountDownLatch acted = new CountDownLatch(1);

    private static TypedBuffer counting(MemorySegment memory) {
        return TypedBuffer.of(
                memory.copyFrom(MemorySegment.ofArray(IntStream.range(0, LENGTH).toArray())), DataType.INT32);
    }

    private static void assertDoubled(int[] sums) {
        assertThat(sums).isEqualTo(IntStream.range(0, LENGTH).map(i -> 2 * i).toArray());
    }

    private void sumLate(CollectiveTemplate collectives) throws InterruptedException {
        acted.await();
        int[] values = IntStream.range(0, LENGTH).toArray();
        collectives.allReduce(values, ReduceOp.SUM);
        assertDoubled(values);
    }

    @ParameterizedTest
    @EnumSource
    void aCallKeepsItsMemoryFromTheCollectorUntilItIsDone(LinkMode link) {
        link.run(2, collectives -> {
            if (collectives.rank() == 1) {
                sumLate(collectives);
                return;
            }
            int[] sums = new int[LENGTH];
            WeakReference<MemorySegment.Scope> input = startAndForget(collectives, sums);
            System.gc();
            assertThat(input.get()).isNotNull();
            acted.countDown();
            // Collecting without a pause would keep the ranks from finishing the call.
            Clusters.await()
                    .pollDelay(Duration.ofMillis(50))
                    .pollInterval(Duration.ofMillis(100))
                    .until(() -> {
                        System.gc();
                        return input.get() == null;
                    });
            assertDoubled(sums);
        });
    }

    private static WeakReference<MemorySegment.Scope> startAndForget(CollectiveTemplate collectives, int[] sums) {
        MemorySegment memory = Arena.ofAuto().allocate(JAVA_INT, LENGTH);
        collectives.async().allReduce(counting(memory), TypedBuffer.of(sums), ReduceOp.SUM);
        return new WeakReference<>(memory.scope());
    }

    @ParameterizedTest
    @EnumSource
    void aSharedBufferInUseCannotBeClosed(LinkMode link) {
        link.run(2, collectives -> {
            if (collectives.rank() == 1) {
                sumLate(collectives);
                collectives.send(TypedBuffer.of(new int[2]), 0, 0);
                return;
            }
            SharedBuffer whole = collectives.allocate(DataType.INT32, LENGTH);
            SharedBuffer inPieces = collectives.allocate(DataType.INT32, 4);
            counting(whole.segment());
            CollectiveRequest sum = collectives.async().allReduce(whole, whole, ReduceOp.SUM);
            CollectiveRequest receive = collectives.async().receive(inPieces.strided(2, 1, 2), 1, 0);
            assertThatIllegalStateException().isThrownBy(whole::close);
            assertThatIllegalStateException().isThrownBy(inPieces::close);
            acted.countDown();
            sum.await();
            receive.await();
            assertDoubled(whole.segment().toArray(JAVA_INT));
            inPieces.close();
            whole.close();
            whole.close();
            assertThatIllegalStateException().isThrownBy(() -> whole.segment().get(JAVA_INT, 0));
        });
    }

    @ParameterizedTest
    @EnumSource
    void closingAnArenaDuringACallFailsThatGroupAndNoOther(LinkMode link) {
        link.run(2, world -> {
            try (CollectiveGroup group = world.duplicate()) {
                CollectiveException failure = catchThrowableOfType(CollectiveException.class, () -> {
                    if (group.rank() == 1) {
                        sumLate(group);
                        return;
                    }
                    CollectiveRequest request;
                    try (Arena arena = Arena.ofShared()) {
                        TypedBuffer values = counting(arena.allocate(JAVA_INT, LENGTH));
                        request = group.async().allReduce(values, values, ReduceOp.SUM);
                    }
                    acted.countDown();
                    request.await();
                });
                assertThat(failure.ranks()).containsExactly(0);
                assertThat(failure).hasMessageContaining("closed");
            }
            assertThat(world.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }
}
