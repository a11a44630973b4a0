package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.collectives.Clusters.LinkMode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ThreadsTest {
    @ParameterizedTest
    @EnumSource
    void twoThreadsOnTwoGroupsDoNotDisturbEachOther(LinkMode link) {
        link.run(3, world -> {
            try (CollectiveGroup first = world.duplicate();
                    CollectiveGroup second = world.split(0, -world.rank());
                    ExecutorService thread = Executors.newSingleThreadExecutor()) {
                Future<?> other = thread.submit(() -> sumOften(second, -1));
                sumOften(first, 1);
                other.get();
            }
        });
    }

    private static void sumOften(CollectiveTemplate group, int sign) {
        for (int call = 0; call < Soak.size(300, 1000); call++) {
            int[] values = new int[call % 100 == 0 ? 100_000 : 3];
            Arrays.fill(values, sign * call + group.rank());
            group.allReduce(values, ReduceOp.SUM);
            int[] expected = new int[values.length];
            Arrays.fill(expected, 3 * sign * call + 3);
            assertThat(values).isEqualTo(expected);
        }
    }

    @Test
    void aSecondThreadIsRefusedWhileOneIsInACall() {
        LinkMode.SHARED_MEMORY.run(2, collectives -> {
            TypedBuffer token = TypedBuffer.of(new int[1]);
            if (collectives.rank() == 1) {
                collectives.receive(token, 0, 0);
                collectives.barrier();
                return;
            }
            try (PersistentCollective prepared = collectives.persistent().barrier()) {
                Thread first = Thread.ofPlatform().start(collectives::barrier);
                Clusters.awaitAsleepInCall(first);
                List<Runnable> calls = List.of(
                        collectives::barrier,
                        collectives::duplicate,
                        prepared::start,
                        () -> collectives.async().barrier(),
                        () -> collectives.withTimeout(Duration.ofSeconds(1)).allReduce(1, ReduceOp.SUM),
                        () -> collectives.allGatherV(token),
                        () -> collectives.objects().allGather("", String.class));
                calls.forEach(call -> assertThatIllegalStateException()
                        .isThrownBy(call::run)
                        .withMessageContainingAll("duplicate()", "CollectiveJobs"));
                assertThat(List.of(collectives.rank(), collectives.size())).containsExactly(0, 2);
                collectives.send(token, 1, 0);
                first.join();
            }
        });
    }

    /**
     * There are more ranks than cores, so a virtual thread that kept its carrier while waiting would starve the others.
     */
    @ParameterizedTest
    @EnumSource
    void virtualThreadsReleaseTheirCarriersAndUseConfinedMemory(LinkMode link) {
        link.run(5, collectives -> {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int length : new int[] {1, 1000, 300_000}) {
                    int[] sums = threads.submit(() -> {
                                try (Arena arena = Arena.ofConfined()) {
                                    MemorySegment memory = arena.allocateFrom(
                                            JAVA_INT, IntStream.range(0, length).toArray());
                                    TypedBuffer values = TypedBuffer.of(memory, DataType.INT32);
                                    CollectiveRequest earlier =
                                            collectives.async().barrier();
                                    collectives.allReduce(values, values, ReduceOp.SUM);
                                    earlier.await();
                                    return memory.toArray(JAVA_INT);
                                }
                            })
                            .get();
                    assertThat(sums)
                            .isEqualTo(
                                    IntStream.range(0, length).map(i -> 5 * i).toArray());
                }
            }
        });
    }
}
