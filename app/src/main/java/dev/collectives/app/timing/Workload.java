package dev.collectives.app.timing;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.concurrent.TimeUnit;

/** Makes the calls of a timed operation that is not one collective: messages between pairs, and the steps of training. */
final class Workload {
    static final int PARTS = 16;

    private static final long LATE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final TimedOperation operation;
    private final boolean sendsFirst;
    private final int rank;
    private final int peer;
    private final TypedBuffer[] inputs;
    private final TypedBuffer[] outputs;
    private final CollectiveRequest[] requests = new CollectiveRequest[PARTS];

    Workload(BenchmarkCase benchmarkCase, int rank, int ranks, TypedBuffer in, TypedBuffer out) {
        this.rank = rank;
        operation = benchmarkCase.operation();
        sendsFirst = rank % 2 == 0;
        peer = peerOf(rank, ranks);
        int count = benchmarkCase.count();
        inputs = new TypedBuffer[operation.inputBlocks(ranks)];
        outputs = new TypedBuffer[inputs.length];
        for (int part = 0; part < inputs.length; part++) {
            inputs[part] = in.slice((long) part * count, lengthOf(operation, count, part));
            outputs[part] = out.slice((long) part * count, inputs[part].count());
        }
    }

    /** The last of an odd number of ranks has no peer. */
    static int peerOf(int rank, int ranks) {
        return (rank ^ 1) < ranks ? rank ^ 1 : CollectiveTemplate.NO_RANK;
    }

    /** The layers of a model get shorter, down to a sixteenth of the first. */
    static int lengthOf(TimedOperation operation, int count, int part) {
        return operation == TimedOperation.STREAM ? count : count - (int) ((long) count * part / PARTS);
    }

    /** Makes the calls, and returns their time. */
    long time(CollectiveTemplate world) {
        long start = System.nanoTime();
        switch (operation) {
            case PINGPONG -> pingPong(world);
            case EXCHANGE -> world.sendReceive(inputs[0], peer, 0, outputs[0], peer, 0);
            case STREAM -> stream(world);
            case VARIED -> varied(world);
            case LAYERS -> layers(world);
            case LATE -> {
                start += LATE_NANOS;
                while (rank == 0 && System.nanoTime() - start < 0) {
                    Thread.onSpinWait();
                }
                world.allReduce(inputs[0], outputs[0], ReduceOp.SUM);
            }
            default -> throw new IllegalStateException(operation + " is one collective");
        }
        return System.nanoTime() - start;
    }

    private void pingPong(CollectiveTemplate world) {
        if (sendsFirst) {
            world.send(inputs[0], peer, 0);
        }
        world.receive(outputs[0], peer, 0);
        if (!sendsFirst) {
            world.send(inputs[0], peer, 0);
        }
    }

    private void stream(CollectiveTemplate world) {
        for (int part = 0; part < PARTS; part++) {
            requests[part] = sendsFirst
                    ? world.async().send(inputs[part], peer, part)
                    : world.async().receive(outputs[part], peer, part);
        }
        awaitAll();
    }

    private void varied(CollectiveTemplate world) {
        for (int part = 0; part < PARTS; part++) {
            world.allReduce(inputs[part], outputs[part], ReduceOp.SUM);
        }
    }

    private void layers(CollectiveTemplate world) {
        for (int part = 0; part < PARTS; part++) {
            requests[part] = world.async().allReduce(inputs[part], outputs[part], ReduceOp.SUM);
        }
        awaitAll();
    }

    private void awaitAll() {
        for (CollectiveRequest request : requests) {
            request.await();
        }
    }
}
