package dev.collectives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.config.SelectionSettings;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.link.Protocol;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.transport.AttachmentCache;
import dev.collectives.internal.world.World;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rank 0 broadcasts from shared buffers, so rank 1 attaches them and keeps them in its cache. */
class AttachmentCacheTest {
    private static final int LONGS = 1 << 13;
    private static final long BYTES = 8L * LONGS;

    private static void withLimits(int count, long bytes, Clusters.WorldBody body) {
        Clusters.inWorlds(
                2,
                LinkMode.SHARED_MEMORY
                        .settings()
                        .with(new SelectionSettings(Profile.BUILT_IN, null, new AttachmentCache.Limits(count, bytes))),
                body);
    }

    /** Broadcasts the buffer, and returns whether it was sent by zero copy. */
    private static boolean broadcast(World process, SharedBuffer buffer) {
        CollectiveTemplate world = process.template();
        long value = world.allReduce(System.nanoTime(), ReduceOp.MAX);
        buffer.segment().setAtIndex(JAVA_LONG, LONGS - 1, world.rank() == 0 ? value : 0);
        long before = Clusters.bytesSent(process, 1 - world.rank(), Protocol.LEND);
        world.broadcast(buffer, 0);
        assertThat(buffer.segment().getAtIndex(JAVA_LONG, LONGS - 1)).isEqualTo(value);
        return world.allReduce(Clusters.bytesSent(process, 1 - world.rank(), Protocol.LEND) - before, ReduceOp.MAX) > 0;
    }

    private static int broadcastUntilZeroCopy(World process, SharedBuffer buffer) {
        int copies = 0;
        while (!broadcast(process, buffer)) {
            copies++;
        }
        return copies;
    }

    private static AttachmentCache.Statistics statistics(World process) {
        return new Inspector(process).rcache().orElseThrow().attachments();
    }

    private static SharedBuffer allocate(World process) {
        return process.template().allocate(DataType.INT64, LONGS);
    }

    @Test
    void aBufferIsAttachedOnlyAfterAFewUsesAndDetachedWhenItsOwnerClosesIt() {
        withLimits(10, 10 * BYTES, process -> {
            try (SharedBuffer buffer = allocate(process)) {
                assertThat(broadcastUntilZeroCopy(process, buffer))
                        .isGreaterThanOrEqualTo(Tuning.DEFAULT.zeroCopyFromUse());
                assertThat(broadcast(process, buffer)).isTrue();
            }
            if (process.template().rank() == 1) {
                Clusters.await().until(() -> statistics(process).count() == 0);
                assertThat(statistics(process))
                        .isEqualTo(new AttachmentCache.Statistics(
                                0, 0, statistics(process).limits(), 2, 1, 0, 1, 0));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2,100", "100,2"})
    void theLeastRecentlyUsedBufferIsEvictedAndItsNextSendIsCopied(int count, int buffers) {
        withLimits(count, buffers * BYTES, process -> {
            try (SharedBuffer kept = allocate(process);
                    SharedBuffer evicted = allocate(process);
                    SharedBuffer last = allocate(process)) {
                Stream.of(kept, evicted, kept, last).forEach(buffer -> broadcastUntilZeroCopy(process, buffer));

                assertThat(statistics(process).evictions())
                        .isEqualTo(process.template().rank());
                assertThat(broadcast(process, kept)).isTrue();
                assertThat(broadcastUntilZeroCopy(process, evicted)).isGreaterThan(Tuning.DEFAULT.zeroCopyFromUse());
                assertThat(statistics(process).count())
                        .isEqualTo(2 * process.template().rank());
                process.template().barrier();
            }
        });
    }

    @Test
    void aBufferThatCannotBeAttachedIsCopied() {
        withLimits(10, BYTES - 1, process -> {
            try (SharedBuffer buffer = allocate(process)) {
                while (process.template().allReduce(statistics(process).fallbacks(), ReduceOp.MAX) < 2) {
                    assertThat(broadcast(process, buffer)).isFalse();
                }
            }
        });
    }

    @Test
    void aLostOwnersBuffersAreDropped() {
        withLimits(10, 10 * BYTES, process -> {
            broadcastUntilZeroCopy(process, allocate(process));
            if (process.template().rank() == 1) {
                Engine engine = process.engine();
                engine.runLocked(() -> engine.transport().peer(1).disconnect("a test"));
                Clusters.await().until(() -> statistics(process).invalidations() == 1);
                // If rank 0 closed first, it would wait in vain for an answer to its goodbye.
                process.close();
            }
        });
    }
}
