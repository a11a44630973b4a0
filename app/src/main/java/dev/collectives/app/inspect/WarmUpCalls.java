package dev.collectives.app.inspect;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.app.console.ConsoleReply;

/** Makes a few calls, so that a world that has just been started has something to show. */
public final class WarmUpCalls implements CollectiveJob<Void, ConsoleReply> {
    public static final String JOB = "exercise";

    private static final int CALLS = 4;
    private static final int DOUBLES = 1 << 17;

    @Override
    public ConsoleReply run(CollectiveTemplate world, Void nothing) {
        try (SharedBuffer shared = world.allocate(DataType.FLOAT64, DOUBLES)) {
            TypedBuffer sums = TypedBuffer.of(new double[DOUBLES]);
            reduce(world, shared, sums);
            // Opening a new group's channels takes an answer from every peer, which comes after that to the request to
            // attach.
            try (CollectiveGroup copy = world.duplicate()) {
                copy.allToAll(shared.slice(0, world.size()), sums.slice(0, world.size()));
            }
            reduce(world, shared, sums);
        }
        return ConsoleReply.of("");
    }

    private static void reduce(CollectiveTemplate world, TypedBuffer in, TypedBuffer out) {
        for (int call = 0; call < CALLS; call++) {
            world.allReduce(in, out, ReduceOp.SUM);
        }
    }
}
