package dev.collectives.app.inspect;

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

    private static final int CALLS = 8;
    private static final int DOUBLES = 1 << 17;

    @Override
    public ConsoleReply run(CollectiveTemplate world, Void nothing) {
        try (SharedBuffer shared = world.allocate(DataType.FLOAT64, DOUBLES)) {
            TypedBuffer sums = TypedBuffer.of(new double[DOUBLES]);
            world.allToAll(shared.slice(0, world.size()), sums.slice(0, world.size()));
            for (int call = 0; call < CALLS; call++) {
                world.allReduce(shared, sums, ReduceOp.SUM);
            }
        }
        return ConsoleReply.of("");
    }
}
