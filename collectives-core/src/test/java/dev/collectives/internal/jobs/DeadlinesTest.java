package dev.collectives.internal.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DeadlinesTest {
    private final AtomicLong clock = new AtomicLong();
    private final CountDownLatch expired = new CountDownLatch(1);

    @Test
    void onlyTheTickerDecidesWhenAWaitExpires() throws InterruptedException {
        Semaphore polls = new Semaphore(0);
        long timeout = TimeUnit.DAYS.toNanos(1);
        Deadlines.watch(
                clock::get,
                timeout,
                () -> {
                    polls.release();
                    return true;
                },
                expired::countDown);

        clock.set(timeout - 1_000_000);
        polls.acquire(3);
        assertThat(expired.getCount()).isOne();

        clock.set(timeout);
        expired.await();
    }

    @Test
    void aWaitThatHasEndedDoesNotExpire() {
        Deadlines.watch(() -> clock.addAndGet(10), 1, () -> false, expired::countDown);

        assertThat(expired.getCount()).isOne();
    }
}
