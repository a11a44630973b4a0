package dev.collectives.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.time.Ticker;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("LockNotBeforeTry") // The tests hold and release the lock step by step.
class TicketLockTest {
    private final TicketLock lock = new TicketLock(Ticker.SYSTEM);
    private long counter;

    @ParameterizedTest
    @CsvSource({"4,20000,false", "600,20,true"})
    void noTwoThreadsHoldItAtOnce(int threads, int turns, boolean virtual) throws InterruptedException {
        Thread.Builder builder = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
        List<Thread> started = Stream.generate(() -> builder.start(() -> count(turns)))
                .limit(threads)
                .toList();
        for (Thread thread : started) {
            thread.join();
        }

        assertThat(counter).isEqualTo((long) threads * turns);
        assertThat(lock.tryLock()).isTrue();
    }

    @Test
    void aWaitingThreadKeepsItsInterruptAndItsTurn() throws Exception {
        lock.lock();
        lock.lock();
        FutureTask<Boolean> waiting = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            lock.lock();
            return Thread.interrupted();
        });
        Thread.ofPlatform().start(waiting);
        Awaitility.await().pollInSameThread().until(lock::hasQueuedThreads);
        lock.unlock();
        assertThat(lock.isHeldByCurrentThread()).isTrue();
        lock.unlock();

        assertThat(lock.tryLock()).isFalse();
        assertThat(waiting.get()).isTrue();
    }

    private void count(int turns) {
        for (int turn = 0; turn < turns; turn++) {
            lock.lock();
            long seen = counter;
            Thread.onSpinWait();
            counter = seen + 1;
            lock.unlock();
        }
    }

    @Test
    void aThreadThatGivesUpDoesNotBlockThoseBehindIt() throws Exception {
        lock.lock();
        assertThat(CompletableFuture.supplyAsync(() -> lock.tryLock(1, TimeUnit.MILLISECONDS))
                        .get())
                .isFalse();
        lock.unlock();

        assertThat(lock.tryLock(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void aTimedWaitEndsWhenTheTickerPassesItsDeadline() throws Exception {
        AtomicLong now = new AtomicLong();
        TicketLock held = new TicketLock(() -> now.getAndAdd(TimeUnit.HOURS.toNanos(1)));
        held.lock();
        try {
            assertThat(CompletableFuture.supplyAsync(() -> held.tryLock(3, TimeUnit.HOURS))
                            .get())
                    .isFalse();
        } finally {
            held.unlock();
        }
    }
}
