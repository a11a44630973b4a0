package dev.collectives.app.tune;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.tooling.ProfileBuilder;
import dev.collectives.internal.tooling.Tuner;
import java.util.stream.LongStream;

/** Measures transfer costs between rank 0 and one other rank, which is on another host if the world has several. */
final class TransferProbe {
    private static final int CALLS = 200;
    private static final int SMALL_BYTES = 32 << 10;
    private static final int LARGE_BYTES = 256 << 10;

    private final CollectiveTemplate world;

    TransferProbe(CollectiveTemplate world) {
        this.world = world;
    }

    /** All ranks get the same result. */
    ProfileBuilder.LinkTimes measure() throws InterruptedException {
        Tuner tuner = new Tuner(world);
        boolean paired = world.rank() == 0 || world.rank() == tuner.linkPartner();
        double barrier = 0;
        double perByte = 0;
        double perByteCopied = 0;
        try (CollectiveGroup pair = world.split(paired ? 0 : 1, 0)) {
            if (paired) {
                perByte = (nanos(pair, TimedOperation.BROADCAST, LARGE_BYTES)
                                - nanos(pair, TimedOperation.BROADCAST, SMALL_BYTES))
                        / (LARGE_BYTES - SMALL_BYTES);
                barrier = nanos(pair, TimedOperation.BARRIER, 0);
                perByteCopied = nanosPerByteCopied(pair);
            }
        }
        return tuner.shareLinkTimes(barrier, Math.max(0, perByte), perByteCopied);
    }

    private static double nanos(CollectiveTemplate pair, TimedOperation operation, int bytes)
            throws InterruptedException {
        CollectiveTemplate plain = new Tuner(pair).simplest(operation.planOperation());
        try (CallTimer timer = new CallTimer(pair, BenchmarkCase.of(operation, bytes), BufferLocation.SHARED)) {
            new JitWarmUp(pair).untilCompiled(() -> timer.medianMicros(plain, CALLS));
            return 1000 * timer.medianMicros(plain, CALLS);
        }
    }

    private static double nanosPerByteCopied(CollectiveTemplate pair) throws InterruptedException {
        byte[] source = new byte[SMALL_BYTES];
        byte[] target = new byte[SMALL_BYTES];
        new JitWarmUp(pair).untilCompiled(() -> nanosPerByteCopied(source, target));
        return nanosPerByteCopied(source, target);
    }

    private static double nanosPerByteCopied(byte[] source, byte[] target) {
        return LongStream.range(0, CALLS)
                        .map(_ -> {
                            long start = System.nanoTime();
                            System.arraycopy(source, 0, target, 0, SMALL_BYTES);
                            return System.nanoTime() - start;
                        })
                        .sorted()
                        .toArray()[CALLS / 2]
                / (double) SMALL_BYTES;
    }
}
