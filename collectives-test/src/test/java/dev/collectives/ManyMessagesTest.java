package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.testing.FakeTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Makes so many messages wait that a cost which grows with their square would outlast the calls' deadline. */
@Tag("slow")
class ManyMessagesTest {
    private static final int MESSAGES = 100_000;

    enum Order {
        SAME,
        REVERSE,
        RANDOM;

        List<Integer> tags() {
            List<Integer> tags =
                    new ArrayList<>(IntStream.range(0, MESSAGES).boxed().toList());
            if (this == RANDOM) {
                Collections.shuffle(tags, new Random(1));
            }
            return this == REVERSE ? tags.reversed() : tags;
        }
    }

    /** The clock passes several of the intervals in which a waiting receive asks its sender for a sign. */
    @ParameterizedTest
    @CsvSource({"SAME, SHARED_MEMORY", "REVERSE, SHARED_MEMORY", "RANDOM, TCP"})
    void receivesWaitForMessagesThatComeLate(Order order, LinkMode link) {
        FakeTicker ticker = FakeTicker.running(1);
        Clusters.inWorlds(2, link.settings().with(ticker), world -> {
            CollectiveTemplate group = world.template();
            if (group.rank() == 0) {
                group.barrier();
                for (int step = 0; step < 4; step++) {
                    ticker.advance(Duration.ofMillis(500));
                    Thread.sleep(20);
                }
                sendAll(group).forEach(CollectiveRequest::await);
            } else {
                int[][] received = new int[MESSAGES][1];
                List<CollectiveRequest> requests = order.tags().stream()
                        .map(tag -> group.async().receive(TypedBuffer.of(received[tag]), 0, tag))
                        .toList();
                group.barrier();
                requests.forEach(CollectiveRequest::await);
                assertThat(IntStream.range(0, MESSAGES).filter(tag -> received[tag][0] != tag))
                        .isEmpty();
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"REVERSE, 0", "RANDOM, 0", "REVERSE, " + CollectiveTemplate.ANY_SOURCE})
    void messagesWaitForTheirReceives(Order order, int source) {
        LinkMode.SHARED_MEMORY.runInNewWorld(2, group -> {
            if (group.rank() == 0) {
                sendAll(group).forEach(CollectiveRequest::await);
                return;
            }
            int[] value = new int[1];
            for (int tag : order.tags()) {
                group.receive(TypedBuffer.of(value), source, tag);
                assertThat(value[0]).isEqualTo(tag);
            }
        });
    }

    @Test
    void thousandsOfBlockedThreadsSleepWhileCallsGoOn() {
        int threads = 5_000;
        LinkMode.SHARED_MEMORY.runInNewWorld(2, group -> {
            if (group.rank() == 0) {
                barriers(group);
                IntStream.range(0, threads).forEach(tag -> group.send(TypedBuffer.of(new int[] {tag}), 1, tag));
                return;
            }
            int[][] received = new int[threads][1];
            List<Thread> receivers = IntStream.range(0, threads)
                    .mapToObj(tag ->
                            Thread.startVirtualThread(() -> group.receive(TypedBuffer.of(received[tag]), 0, tag)))
                    .toList();
            Clusters.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> receivers.stream().allMatch(ManyMessagesTest::isAsleep));

            barriers(group);

            for (Thread receiver : receivers) {
                receiver.join();
            }
            assertThat(IntStream.range(0, threads).filter(tag -> received[tag][0] != tag))
                    .isEmpty();
        });
    }

    private static boolean isAsleep(Thread thread) {
        return thread.getState() == Thread.State.TIMED_WAITING;
    }

    private static void barriers(CollectiveTemplate group) {
        IntStream.range(0, 20).forEach(_ -> group.barrier());
    }

    private static List<CollectiveRequest> sendAll(CollectiveTemplate group) {
        return IntStream.range(0, MESSAGES)
                .mapToObj(tag -> group.async().send(TypedBuffer.of(new int[] {tag}), 1, tag))
                .toList();
    }
}
