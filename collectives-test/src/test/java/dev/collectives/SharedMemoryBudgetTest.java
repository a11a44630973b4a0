package dev.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.config.Limits;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.test.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Checks that the shared memory of a rank grows with its peers, and hardly with its groups. */
class SharedMemoryBudgetTest {
    private static final int LENGTH = 1 << 15;

    /** The System V mappings of this process, which has all the ranks. */
    private record Mappings(long count, long segments, long residentBytes) {
        static Mappings now() throws IOException {
            List<String> segments = new ArrayList<>();
            long resident = 0;
            boolean shared = false;
            for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
                if (line.matches("\\p{XDigit}+-\\p{XDigit}+ .*")) {
                    shared = line.contains("/SYSV");
                    if (shared) {
                        segments.add(line.split(" +", -1)[4]);
                    }
                } else if (shared && line.startsWith("Rss:")) {
                    resident += Long.parseLong(line.replaceAll("\\D", "")) << 10;
                }
            }
            return new Mappings(segments.size(), segments.stream().distinct().count(), resident);
        }
    }

    @Test
    @Tag("slow")
    void moreGroupsAddFewMappingsAndLittleMemory() {
        int ranks = 4;
        SharedWorlds.closeAll();
        LinkMode.SHARED_MEMORY.runInNewWorld(ranks, world -> {
            exchangeWithAll(world, LENGTH);
            Mappings before = measure(world);
            List<CollectiveGroup> groups =
                    Stream.generate(world::duplicate).limit(300).toList();
            groups.forEach(group -> exchangeWithAll(group, LENGTH));
            Mappings after = measure(world);
            groups.forEach(CollectiveGroup::close);

            System.out.println(before + " became " + after + " on " + ranks + " ranks together");
            assertThat(after.count - before.count).isLessThanOrEqualTo(ranks * 50L);
            assertThat(after.residentBytes - before.residentBytes).isLessThan(ranks * 100_000_000L);
        });
    }

    /** A host has 4,096 segments by default. The run's own limit also covers the closing of the ranks. */
    @Test
    @Tag("slow")
    @Timeout(value = 5, unit = TimeUnit.MINUTES)
    void sixtyFourRanksReachEachOtherWithAFewSegmentsEach() {
        SharedWorlds.closeAll();
        TestCluster.run(64, world -> {
            exchangeWithAll(world, 16);
            if (world.rank() == 0) {
                Mappings used = Mappings.now();
                System.out.println(used + " on 64 ranks together");
                assertThat(used.segments).isLessThan(64 * 8);
            }
            world.barrier();
        });
    }

    @Test
    void groupsWhoseReceiverStallsDoNotBlockAnother() {
        Clusters.inWorlds(2, withBudget(8 << 20), world -> {
            CollectiveTemplate all = world.template();
            List<CollectiveGroup> groups =
                    Stream.generate(all::duplicate).limit(12).toList();
            List<int[]> buffers = Stream.generate(() -> new int[16 * LENGTH])
                    .limit(groups.size())
                    .toList();
            List<CollectiveRequest> requests = new ArrayList<>();
            Runnable broadcastAll = () -> IntStream.range(0, groups.size())
                    .forEach(i -> requests.add(groups.get(i).async().broadcast(TypedBuffer.of(buffers.get(i)), 0)));
            if (all.rank() == 0) {
                IntStream.range(0, groups.size()).forEach(i -> Arrays.fill(buffers.get(i), i));
                broadcastAll.run();
            }

            IntStream.range(0, 10).forEach(_ -> exchangeWithAll(all, LENGTH));

            if (all.rank() == 1) {
                broadcastAll.run();
            }
            requests.forEach(CollectiveRequest::await);
            IntStream.range(0, groups.size())
                    .forEach(i ->
                            assertThat(IntStream.of(buffers.get(i)).distinct()).containsExactly(i));
            groups.forEach(CollectiveGroup::close);
        });
    }

    @Test
    void aCallPastTheBudgetNamesItAndClosedGroupsGiveTheirRoomBack() {
        Clusters.inWorlds(2, withBudget(8 << 20), world -> {
            CollectiveTemplate all = world.template();
            List<CollectiveGroup> groups = new ArrayList<>();

            assertThatThrownBy(() -> {
                        while (true) {
                            groups.add(all.duplicate());
                            groups.getLast().barrier();
                        }
                    })
                    .isInstanceOf(CollectiveException.class)
                    .hasMessageContaining("collectives.limits.shared-memory");

            groups.forEach(CollectiveGroup::close);
            all.barrier();
            for (int again = 0; again < 2 * groups.size(); again++) {
                try (CollectiveGroup group = all.duplicate()) {
                    exchangeWithAll(group, 1);
                }
            }
        });
    }

    @Test
    void aBufferThatCannotFitIsRefusedBeforeItTakesMemory() {
        LinkMode.SHARED_MEMORY.run(2, world -> {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> world.allocate(DataType.FLOAT64, 1L << 40))
                    .withMessageContaining("are available");
            world.barrier();
        });
    }

    private static WorldSettings withBudget(long bytes) {
        WorldSettings settings = LinkMode.SHARED_MEMORY.settings();
        Limits usual = settings.limits();
        return settings.with(
                settings.membership(), new Limits(usual.objectBytes(), usual.queuedCalls(), usual.queuedJobs(), bytes));
    }

    private static Mappings measure(CollectiveTemplate world) throws IOException {
        world.barrier();
        Mappings mappings = Mappings.now();
        world.barrier();
        return mappings;
    }

    /** Uses messages as well as an alltoall, since a short alltoall does not connect every pair. */
    private static void exchangeWithAll(CollectiveTemplate group, int length) {
        int size = group.size();
        int rank = group.rank();
        int[] received = new int[size * length];
        int[] sent = IntStream.range(0, received.length)
                .map(i -> rank * size + i / length)
                .toArray();
        group.allToAll(TypedBuffer.of(sent), TypedBuffer.of(received));
        assertThat(IntStream.range(0, received.length).filter(i -> received[i] != i / length * size + rank))
                .isEmpty();
        List<CollectiveRequest> sends = IntStream.range(1, size)
                .mapToObj(step -> group.async().send(TypedBuffer.of(new int[] {rank}), (rank + step) % size, 0))
                .toList();
        IntStream.range(1, size).forEach(step -> group.receive(TypedBuffer.of(new int[1]), (rank + step) % size, 0));
        sends.forEach(CollectiveRequest::await);
    }
}
