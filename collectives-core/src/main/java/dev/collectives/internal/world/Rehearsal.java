package dev.collectives.internal.world;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.LinkSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.group.TuningHooks;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.time.Ticker;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Operation;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Planner;
import dev.collectives.plan.Problem;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Loads and compiles the path of a call while a process's first world forms.
 * Another thread sums floats and doubles in a private world of one, whose plan sends through a ring to the rank itself.
 */
final class Rehearsal {
    private static final AtomicBoolean STARTED = new AtomicBoolean();
    private static final List<DataType> TYPES = List.of(DataType.FLOAT64, DataType.FLOAT32);

    /** The JIT's first compiler takes a method after 200 calls. */
    private static final int CALLS = 300;

    /** It is long enough for the kernel of long runs. */
    private static final int BYTES = 8 << 10;

    private Rehearsal() {}

    static void startOnce(LinkSettings link) {
        if (STARTED.compareAndSet(false, true)) {
            LibraryThreads.execute(() -> run(link));
        }
    }

    private static void run(LinkSettings link) {

        // With a clock that stands still, no call is reported as slow.
        Ticker stopped = () -> 0;
        WorldSettings settings = new WorldSettings(Duration.ofMinutes(1), false, UcxSettings.LOOPBACK)
                .with(stopped)
                .with(link);
        try (World world = World.alone(settings, AdvertisedServices.NONE)) {
            world.template().allReduce(0, ReduceOp.SUM);
            CollectiveTemplate calls = new TuningHooks(world.template()).forcing(Operation.ALL_REDUCE, new ToItself());
            for (DataType type : TYPES) {
                TypedBuffer in = Buffers.onHeap(type, BYTES / type.byteSize());
                TypedBuffer out = Buffers.onHeap(type, in.count());
                for (int call = 0; call < CALLS; call++) {
                    calls.allReduce(in, out, ReduceOp.SUM);
                }
            }
        }
    }

    /** Has the steps of an allreduce between two ranks, on both sides. Its result is not used. */
    private record ToItself() implements Planner {
        @Override
        public String name() {
            return "shared";
        }

        @Override
        public boolean appliesTo(Problem problem) {
            return true;
        }

        @Override
        public Cost cost(Problem problem) {
            return Cost.NONE;
        }

        @Override
        public Plan plan(Problem problem, int rank) {
            return Plan.builder(2)
                    .sendForReply(0, INPUT.block(0), OUTPUT.block(0))
                    .reduceAndReply(0, INPUT.block(1), OUTPUT.block(1))
                    .phase(1)
                    .sendForReply(0, INPUT.block(0), OUTPUT.block(0))
                    .reduceAndReply(INPUT.block(1), 0, OUTPUT.block(1))
                    .build();
        }
    }
}
