package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.world.World;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks that a long run holds no more memory, descriptors or mappings than a short one. */
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ResourceLeakTest {
    /**
     * The resources that the process holds. Memory is in KiB, and {@code outsideHeap} is resident memory besides the
     * Java heap.
     */
    private record Footprint(long heap, long outsideHeap, long descriptors, long sharedMappings) {
        static Footprint now() throws IOException {
            System.gc();
            long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed() >> 10)
                    .sum();
            long sharedMappings = 0;
            long outsideHeap = 0;
            boolean inHeap = false;
            for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
                if (line.matches("\\p{XDigit}+-\\p{XDigit}+ .*")) {
                    sharedMappings += line.contains(" rw-s ") ? 1 : 0;
                    // To compress pointers, the JVM maps a heap of this size below 32 GiB. Little else is mapped there.
                    inHeap = Long.parseUnsignedLong(line.substring(0, line.indexOf('-')), 16) >>> 35 == 0;
                } else if (line.startsWith("Rss:") && !inHeap) {
                    outsideHeap += Long.parseLong(line.replaceAll("\\D", ""));
                }
            }

            try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
                return new Footprint(heap, outsideHeap, descriptors.count(), sharedMappings);
            }
        }

        /** The tolerances allow for the JIT compiler's memory, and for resources that a peer is still closing. */
        void assertAboutTheSameAs(Footprint earlier) {
            String change = earlier + " became " + this;
            System.out.println(change);
            assertThat(heap - earlier.heap).as(change).isLessThan(2 << 10);
            assertThat(outsideHeap - earlier.outsideHeap).as(change).isLessThan(48 << 10);
            assertThat(descriptors - earlier.descriptors).as(change).isLessThan(8);
            assertThat(sharedMappings - earlier.sharedMappings).as(change).isLessThan(16);
        }
    }

    @BeforeAll
    static void closeOtherWorlds() {
        SharedWorlds.closeAll();
    }

    private static void assertNoGrowth(World world, int rounds, IntConsumer round) throws IOException {
        IntStream.range(0, rounds / 10).forEach(round);
        Footprint warm = measure(world);
        IntStream.range(0, rounds).forEach(round);
        Footprint late = measure(world);
        if (late != null) {
            late.assertAboutTheSameAs(warm);
        }
    }

    private static Footprint measure(World world) throws IOException {
        Engine engine = world.engine();
        Clusters.await().until(() -> engine.locked(engine.transport()::openResources) == 1);
        world.template().barrier();
        // Only one rank measures, because the ranks share one process and measuring takes memory.
        Footprint footprint = world.template().rank() == 0 ? Footprint.now() : null;
        world.template().barrier();
        return footprint;
    }

    @ParameterizedTest
    @EnumSource(names = {"SHARED_MEMORY", "TCP"})
    void closedGroupsLeakNothing(LinkMode link) {
        Clusters.inWorlds(
                3,
                link.settings(),
                world -> assertNoGrowth(world, Soak.size(5000, 70_000), round -> {
                    boolean alone = world.template().rank() == round % 4;
                    try (CollectiveGroup group = world.template().split(alone ? 1 : 0, 0)) {
                        assertThat(group.allReduce(round, ReduceOp.SUM))
                                .isEqualTo(round * (alone ? 1 : round % 4 == 3 ? 3 : 2));
                    }
                }));
    }

    @ParameterizedTest
    @CsvSource({"SHARED_MEMORY,LEND", "TCP,DIRECT"})
    void closedSharedBuffersLeakNothing(LinkMode link, Protocol withoutACopy) {
        Clusters.inWorlds(2, link.settings(), world -> {
            CollectiveTemplate collectives = world.template();
            int[] sums = new int[8192];
            assertNoGrowth(world, Soak.size(1000, 10_000), round -> {
                try (SharedBuffer buffer = collectives.allocate(DataType.INT32, sums.length)) {
                    buffer.segment().setAtIndex(JAVA_INT, round % sums.length, round);
                    long before = Clusters.bytesSent(world, 1 - collectives.rank(), withoutACopy);
                    long zeroCopyBytes;
                    do {
                        collectives.allReduce(buffer, TypedBuffer.of(sums), ReduceOp.SUM);
                        assertThat(sums[round % sums.length]).isEqualTo(2 * round);
                        zeroCopyBytes = Clusters.bytesSent(world, 1 - collectives.rank(), withoutACopy) - before;
                        // A rank that is busy on rings would otherwise read the attach request only at its next tick.
                        world.engine().tryProgress();
                    } while (collectives.allReduce(zeroCopyBytes, ReduceOp.MIN) == 0);
                }
            });
        });
    }

    @ParameterizedTest
    @EnumSource
    void aPausedReceiverAppliesBackPressureToTheRoot(LinkMode link) {
        int calls = Soak.size(25_000, 100_000);
        AtomicInteger sent = new AtomicInteger();
        link.runInNewWorld(3, collectives -> {
            int[] data = new int[1024];
            for (int call = 0; call < calls; call++) {
                if (collectives.rank() == 2 && call == calls / 5) {
                    Footprint before = Footprint.now();
                    Thread.sleep(Soak.size(1000, 10_000));
                    assertThat(sent.get() - call)
                            .as("calls that the root is ahead")
                            .isLessThan(1000);
                    Footprint.now().assertAboutTheSameAs(before);
                }
                Arrays.fill(data, collectives.rank() == 0 ? call : -1);
                collectives.broadcast(data, 0);
                sent.accumulateAndGet(call, Math::max);
                assertThat(data[0]).isEqualTo(data[1023]).isEqualTo(call);
            }
        });
    }
}
