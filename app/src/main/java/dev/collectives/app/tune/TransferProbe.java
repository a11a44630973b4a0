package dev.collectives.app.tune;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.plan.GroupShape;
import java.util.stream.IntStream;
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

    /** Returns {@code before} with the measured figures replaced. All ranks get the same result. */
    TransferCosts measure(TransferCosts before) throws InterruptedException {
        TuningHooks trials = new TuningHooks(world);
        double[] figures = new double[4];
        GroupShape shape =
                trials.problem(TimedOperation.BARRIER.planOperation()).shape();
        int partner = IntStream.range(1, world.size())
                .filter(rank -> shape.host(rank) > 0)
                .findFirst()
                .orElse(1);
        boolean paired = world.rank() == 0 || world.rank() == partner;
        try (CollectiveGroup pair = world.split(paired ? 0 : 1, 0)) {
            if (paired) {
                double perByte = (nanos(pair, TimedOperation.BROADCAST, LARGE_BYTES)
                                - nanos(pair, TimedOperation.BROADCAST, SMALL_BYTES))
                        / (LARGE_BYTES - SMALL_BYTES);
                boolean ring = world.rank() == 0 && trials.sharesMemoryWith(partner);
                figures = new double[] {
                    ring ? 1 : 0, nanos(pair, TimedOperation.BARRIER, 0), Math.max(0, perByte), nanosPerByteCopied(pair)
                };
            }
        }
        world.broadcast(figures, 0);
        TransferCosts local = before.withCopy(figures[3]);
        // About half of a barrier on a ring is the calls' own work.
        return figures[0] == 1 ? local.withRing(figures[1] / 2, figures[2]) : local.withUcx(figures[1], figures[2]);
    }

    private static double nanos(CollectiveTemplate pair, TimedOperation operation, int bytes)
            throws InterruptedException {
        // Forces the first algorithm, which sends at most one message each way. The user's choice might send more.
        TuningHooks trials = new TuningHooks(pair);
        CollectiveTemplate plain = trials.forcing(
                operation.planOperation(),
                trials.planners(operation.planOperation()).getFirst());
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
