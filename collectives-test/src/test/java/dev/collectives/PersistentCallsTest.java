package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PersistentCallsTest {
    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,1", "SHARED_MEMORY,300001", "TCP,1", "TCP,300001"})
    @Optimized
    void eachStartRereadsTheBuffersAndJoinsTheCallOrder(LinkMode link, int length) {
        link.run(3, collectives -> {
            long[] values = new long[length];
            long[] expected = new long[length];
            try (PersistentCollective sum = collectives.persistent().allReduce(values, ReduceOp.SUM);
                    PersistentCollective broadcast = collectives.persistent().broadcast(values, 1)) {
                for (int round = 1; round <= 5; round++) {
                    Arrays.fill(values, (long) round * collectives.rank());
                    broadcast.start();
                    sum.start();
                    sum.await();
                    assertThat(broadcast.isDone()).isTrue();
                    Arrays.fill(expected, 3L * round);
                    assertThat(values).isEqualTo(expected);
                }
            }
        });
    }

    @Test
    void preparingAndClosingAreLocalAndCountAsNoCall() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            if (collectives.rank() == 0) {
                PersistentCollective unused = collectives.persistent().allReduce(new int[5], ReduceOp.MAX);
                assertThat(unused.isDone()).isTrue();
                unused.await();
                unused.close();
                unused.close();
                assertThatIllegalStateException().isThrownBy(unused::start).withMessageContaining("closed");
            }
            assertThat(collectives.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }

    @Test
    void aCallUnderWayIsNeitherStartedNorClosed() {
        CountDownLatch tried = new CountDownLatch(1);
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            try (PersistentCollective barrier = collectives.persistent().barrier()) {
                if (collectives.rank() == 1) {
                    tried.await();
                }
                barrier.start();
                if (collectives.rank() == 0) {
                    assertThat(barrier.isDone()).isFalse();
                    assertThatIllegalStateException().isThrownBy(barrier::start).withMessageContaining("not done");
                    assertThatIllegalStateException().isThrownBy(barrier::close).withMessageContaining("not done");
                    tried.countDown();
                }
                barrier.await();
            }
        });
    }

    @Test
    void aCallWhoseMemoryIsGoneDoesNotStart() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            List<PersistentCollective> calls = new ArrayList<>();
            try (SharedBuffer shared = collectives.allocate(DataType.INT32, 8);
                    Arena arena = Arena.ofShared()) {
                for (TypedBuffer data :
                        List.of(shared, shared.strided(2, 1, 4), TypedBuffer.of(arena.allocate(8), DataType.INT32))) {
                    calls.add(collectives.persistent().broadcast(data, 0));
                    calls.add(collectives.persistent().send(data, 0, 0));
                }
            }
            calls.forEach(call ->
                    assertThatIllegalStateException().isThrownBy(call::start).withMessageContaining("buffer"));
            assertThat(collectives.allReduce(1, ReduceOp.SUM)).isEqualTo(2);
        });
    }
}
