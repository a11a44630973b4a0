package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import java.util.Locale;

/** The operations that can be timed. Buffers are measured in blocks, each the size of one rank's contribution. */
enum Operation {
    BARRIER,
    ALLREDUCE,
    BROADCAST,
    ALLGATHER,
    ALLTOALL;

    static final int ROOT = 0;

    void call(CollectiveTemplate world, TypedBuffer in, TypedBuffer out) {
        switch (this) {
            case BARRIER -> world.barrier();
            case ALLREDUCE -> world.allReduce(in, out, ReduceOp.SUM);
            case BROADCAST -> world.broadcast(world.rank() == ROOT ? in : out, ROOT);
            case ALLGATHER -> world.allGather(in, out);
            case ALLTOALL -> world.allToAll(in, out);
        }
    }

    int inputBlocks(int ranks) {
        return this == ALLTOALL ? ranks : 1;
    }

    int outputBlocks(int ranks) {
        return this == ALLGATHER || this == ALLTOALL ? ranks : 1;
    }

    /** The blocks that must cross a rank's link. Over the time, it is the bus bandwidth, comparable across rank counts. */
    double busBlocks(int ranks) {
        return switch (this) {
            case BARRIER -> 0;
            case ALLREDUCE -> 2.0 * (ranks - 1) / ranks;
            case BROADCAST -> Math.min(1, ranks - 1);
            case ALLGATHER, ALLTOALL -> ranks - 1;
        };
    }

    dev.collectives.plan.Operation planned() {
        return Collective.operationNamed(name());
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
