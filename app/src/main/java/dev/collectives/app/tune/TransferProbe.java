package dev.collectives.app.tune;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.timing.Case;
import dev.collectives.app.timing.Memory;
import dev.collectives.app.timing.Operation;
import dev.collectives.app.timing.Trial;
import dev.collectives.app.timing.WarmUp;
import dev.collectives.internal.cost.TransferCosts;
import dev.collectives.internal.group.Trials;
import dev.collectives.plan.GroupShape;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures transfer costs between rank 0 and one other rank, which is on another host if the world has several. */
final class TransferProbe {
    private static final int CALLS = 200;
    private static final int SHORT = 32 << 10;
    private static final int LONG = 256 << 10;

    private final CollectiveTemplate world;

    TransferProbe(CollectiveTemplate world) {
        this.world = world;
    }

    /** Returns {@code before} with the measured figures replaced. All ranks get the same result. */
    TransferCosts measure(TransferCosts before) throws InterruptedException {
        Trials trials = new Trials(world);
        double[] figures = new double[4];
        GroupShape shape = trials.problem(Operation.BARRIER.planned()).shape();
        int partner = IntStream.range(1, world.size())
                .filter(rank -> shape.host(rank) > 0)
                .findFirst()
                .orElse(1);
        boolean paired = world.rank() == 0 || world.rank() == partner;
        try (CollectiveGroup pair = world.split(paired ? 0 : 1, 0)) {
            if (paired) {
                double perByte = (nanos(pair, Operation.BROADCAST, LONG) - nanos(pair, Operation.BROADCAST, SHORT))
                        / (LONG - SHORT);
                boolean ring = world.rank() == 0 && trials.hasRingTo(partner);
                figures = new double[] {
                    ring ? 1 : 0, nanos(pair, Operation.BARRIER, 0), Math.max(0, perByte), nanosPerByteCopied(pair)
                };
            }
        }
        world.broadcast(figures, 0);
        TransferCosts local = before.withCopy(figures[3]);
        // About half of a barrier on a ring is the calls' own work.
        return figures[0] == 1 ? local.withRing(figures[1] / 2, figures[2]) : local.withUcx(figures[1], figures[2]);
    }

    private static double nanos(CollectiveTemplate pair, Operation operation, int bytes) throws InterruptedException {
        // Forces the first algorithm, which sends at most one message each way. The user's choice might send more.
        Trials trials = new Trials(pair);
        CollectiveTemplate plain = trials.forcing(
                operation.planned(), trials.planners(operation.planned()).getFirst());
        try (Trial trial = new Trial(pair, Case.of(operation, bytes), Memory.SHARED)) {
            new WarmUp(pair).untilCompiled(() -> trial.medianMicros(plain, CALLS));
            return 1000 * trial.medianMicros(plain, CALLS);
        }
    }

    private static double nanosPerByteCopied(CollectiveTemplate pair) throws InterruptedException {
        byte[] source = new byte[SHORT];
        byte[] target = new byte[SHORT];
        new WarmUp(pair).untilCompiled(() -> nanosPerByteCopied(source, target));
        return nanosPerByteCopied(source, target);
    }

    private static double nanosPerByteCopied(byte[] source, byte[] target) {
        return LongStream.range(0, CALLS)
                        .map(_ -> {
                            long start = System.nanoTime();
                            System.arraycopy(source, 0, target, 0, SHORT);
                            return System.nanoTime() - start;
                        })
                        .sorted()
                        .toArray()[CALLS / 2]
                / (double) SHORT;
    }
}
