package dev.collectives.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.concurrent.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("LockNotBeforeTry") // The tests hold and release the lock step by step.
class EngineLockTest {
    private final EngineLock lock = new EngineLock(Scheduler.SYSTEM);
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
    void aWaitingThreadKeepsItsInterrupt() throws Exception {
        lock.lock();
        lock.lock();
        FutureTask<Boolean> waiting = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            lock.lock();
            return Thread.interrupted();
        });
        Thread.ofPlatform().start(waiting);
        Awaitility.await().pollInSameThread().until(lock::isWanted);
        lock.unlock();
        assertThat(lock.isHeldByCurrentThread()).isTrue();
        lock.unlock();

        assertThat(waiting.get()).isTrue();
        assertThat(lock.tryLock()).isFalse();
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
    void aTimedWaitEndsAtItsDeadline() throws Exception {
        AtomicLong now = new AtomicLong();
        EngineLock held = new EngineLock(sleepingBy(nanos -> now.addAndGet(TimeUnit.HOURS.toNanos(1)), now::get));
        held.lock();
        assertThat(CompletableFuture.supplyAsync(() -> held.tryLock(3, TimeUnit.HOURS))
                        .get())
                .isFalse();
        assertThat(now).hasValue(TimeUnit.HOURS.toNanos(3));
    }

    @Test
    void aWaiterThatNeverRunsAgainBlocksNobody() throws Exception {
        Thread self = Thread.currentThread();
        Semaphore starved = new Semaphore(0);
        Semaphore carrier = new Semaphore(0);
        EngineLock held = new EngineLock(sleepingBy(
                nanos -> {
                    if (!Thread.currentThread().equals(self)) {
                        starved.release();
                        carrier.acquireUninterruptibly();
                    }
                },
                System::nanoTime));
        held.lock();
        Thread waiter = Thread.ofPlatform().start(held::lock);
        starved.acquire();
        held.unlock();
        assertThat(held.tryLock(1, TimeUnit.MINUTES)).isTrue();
        held.unlock();
        carrier.release();
        waiter.join();
    }

    private static Scheduler sleepingBy(LongConsumer sleep, LongSupplier clock) {
        return new Scheduler() {
            @Override
            public long nanos() {
                return clock.getAsLong();
            }

            @Override
            public void park(long nanos) {
                sleep.accept(nanos);
            }

            @Override
            public void yieldCore() {}

            @Override
            public Thread unstarted(String name, Runnable body) {
                throw new AssertionError("A lock starts no thread");
            }

            @Override
            public void execute(Runnable task) {
                throw new AssertionError("A lock starts no thread");
            }

            @Override
            public void report(Throwable thrown) {
                throw new AssertionError(thrown);
            }
        };
    }
}
