package dev.collectives.internal.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class CheckpointWriterTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Semaphore begun = new Semaphore(0);
    private final Semaphore disk = new Semaphore(0);
    private final AtomicBoolean full = new AtomicBoolean();
    private final AtomicLong tick = new AtomicLong();
    private final AtomicLong now = new AtomicLong();
    private final List<Long> saved = new CopyOnWriteArrayList<>();
    private final CheckpointWriter writer = new CheckpointWriter(
            (commit, _) -> {
                begun.release();
                disk.acquireUninterruptibly();
                if (full.get()) {
                    throw new IOException("No space left on device");
                }
                saved.add(commit);
            },
            Duration.ofSeconds(10),
            () -> now.addAndGet(tick.get()));

    @Test
    void aStalledDiskHoldsUpNoCommitAndGetsOnlyTheLatest() throws InterruptedException {
        writer.offer(1, new byte[0]);
        begun.acquire();
        for (int commit = 2; commit <= 1000; commit++) {
            writer.offer(commit, new byte[0]);
        }
        disk.release(1000);

        assertThat(writer.flush(TIMEOUT)).isEmpty();
        assertThat(saved).containsExactly(1L, 1000L);
    }

    @Test
    void aFlushHasADeadlineAndRepeatsASaveThatHasFailed() {
        tick.set(Duration.ofSeconds(10).toNanos());
        writer.offer(1, new byte[0]);
        assertThat(writer.flush(TIMEOUT).orElseThrow()).contains("has not ended within");

        tick.set(0);
        full.set(true);
        disk.release(1000);
        assertThat(writer.flush(TIMEOUT).orElseThrow()).contains("No space left");

        full.set(false);
        assertThat(writer.flush(TIMEOUT)).isEmpty();
        assertThat(saved).containsExactly(1L);
    }
}
