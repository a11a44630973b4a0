package dev.collectives;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/**
 * Occupies every carrier of virtual threads and every thread of the common pool until it is closed. Its tasks sleep in
 * native code, which holds their threads as a computation would but leaves the cores free.
 */
public final class BusyPools implements AutoCloseable {
    private static final int SLEEP_MICROS = 20_000;
    private static final MethodHandle USLEEP = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("usleep"),
                    FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT));

    private volatile boolean closed;

    public BusyPools() throws InterruptedException {
        occupy(Thread::startVirtualThread, Runtime.getRuntime().availableProcessors());
        occupy(ForkJoinPool.commonPool(), ForkJoinPool.getCommonPoolParallelism());
    }

    @Override
    public void close() {
        closed = true;
    }

    /** The extra tasks take any thread that a pool adds later. */
    private void occupy(Executor pool, int threads) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(threads);
        for (int task = 0; task < threads + 16; task++) {
            pool.execute(() -> {
                running.countDown();
                sleepUntilClosed();
            });
        }
        running.await();
    }

    private void sleepUntilClosed() {
        try {
            while (!closed) {
                USLEEP.invokeExact(SLEEP_MICROS);
            }
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
