package dev.collectives.process;

import java.util.concurrent.CountDownLatch;

/** Keeps every carrier busy with a virtual thread that computes, so that no other virtual thread runs. */
final class BusyCarriers {
    private static final String PARALLELISM = "jdk.virtualThreadScheduler.parallelism";

    /** With one carrier, the load leaves a core to the other ranks. */
    static final String ONE_CARRIER = "-D" + PARALLELISM + "=1";

    private static volatile boolean busy;

    private BusyCarriers() {}

    /** Returns once all carriers are taken. */
    static void occupy() throws InterruptedException {
        int carriers = Integer.getInteger(PARALLELISM, Runtime.getRuntime().availableProcessors());
        CountDownLatch mounted = new CountDownLatch(carriers);
        busy = true;
        for (int i = 0; i < carriers; i++) {
            Thread.startVirtualThread(() -> {
                mounted.countDown();
                while (busy) {
                    Thread.onSpinWait();
                }
            });
        }
        mounted.await();
    }

    static void release() {
        busy = false;
    }
}
