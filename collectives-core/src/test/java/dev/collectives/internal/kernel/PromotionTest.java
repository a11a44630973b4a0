package dev.collectives.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class PromotionTest {
    /** A loop that takes a millisecond for each call until it counts as compiled, and then no time. */
    private static final class FakeLoop extends Promotion<String> {
        final CompletableFuture<Thread> loadedBy = new CompletableFuture<>();
        final CountDownLatch slowCalls = new CountDownLatch(200);
        volatile boolean compiled;

        @Override
        String load() {
            loadedBy.complete(Thread.currentThread());
            return "vectors";
        }

        @Override
        IntConsumer trial(String loop, Arena arena) {
            return _ -> {
                if (!compiled) {
                    LockSupport.parkNanos(1_000_000);
                    slowCalls.countDown();
                }
            };
        }
    }

    @Test
    void aLoopIsTriedOnAnotherThreadAndServesCallsOnlyOnceItIsFast() throws Exception {
        FakeLoop loop = new FakeLoop();

        assertThat(loop.take(16 << 20)).isNull();
        loop.slowCalls.await();
        assertThat(loop.take(0)).isNull();
        assertThat(loop.loadedBy.get()).isNotSameAs(Thread.currentThread());

        loop.compiled = true;
        while (loop.take(1L << 30) == null) {
            Thread.sleep(10);
        }
        assertThat(loop.take(0)).isEqualTo("vectors");
    }
}
