package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallMode;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.ElementType;
import dev.collectives.app.timing.TimedOperation;
import dev.collectives.internal.tooling.DeviceBuffer;
import java.io.PrintWriter;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;

/** One rank of the check that every operation gives the result of a sequential loop on GPU memory. Rank 0 reports. */
final class DeviceCheckRank implements RankProgram<DeviceCheckRank.Task> {
    /** The longest size is no power of two, and exceeds a staging buffer. */
    static final Task TASK = new Task(List.of(0L, 128L, 40_000L, 3_000_064L));

    private static final int ROUNDS = 2;
    private static final int FLOATS = 1_000_003;

    record Task(List<Long> bytes) {}

    private final CollectiveTemplate world;

    DeviceCheckRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) {
        // Failing during the join would bury the reason under the join's own error.
        world.barrier();
        DeviceBuffer.requireGpu();
        int cases = 0;
        for (boolean mixed : List.of(false, true)) {
            BufferLocation memory = mixed && world.rank() % 2 == 1 ? BufferLocation.HEAP : BufferLocation.DEVICE;
            for (TimedOperation operation : TimedOperation.values()) {
                for (long bytes : task.bytes) {
                    cases += check(operation, bytes, memory);
                }
            }
        }
        for (ReduceOp op : List.of(ReduceOp.AVG, ReduceOp.MAX, ReduceOp.AVG.compressed(DataType.INT8))) {
            compareWithHost(op);
            cases++;
        }
        if (world.rank() == 0) {
            out.format("All %d cases on device memory are right%n", cases);
        }
    }

    /** Returns how many cases it has checked. */
    private int check(TimedOperation operation, long bytes, BufferLocation memory) {
        List<CallMode> forms = operation.isCollective()
                ? List.of(CallMode.BLOCKING, CallMode.ASYNC, CallMode.PERSISTENT)
                : List.of(CallMode.BLOCKING);
        for (CallMode form : forms) {
            try (CallTimer timer =
                    new CallTimer(world, new BenchmarkCase(operation, bytes, ElementType.DOUBLE, form), memory)) {
                timer.measure(ROUNDS);
            }
        }
        return forms.size();
    }

    /** The call is in place, and its input is still on its way to the device when it is made. */
    private void compareWithHost(ReduceOp op) {
        SplittableRandom random = new SplittableRandom(world.rank());
        float[] values = new float[FLOATS];
        for (int i = 0; i < FLOATS; i++) {
            values[i] = (float) random.nextGaussian();
        }
        try (DeviceBuffer device = new DeviceBuffer(world.rank(), (long) FLOATS * Float.BYTES)) {
            device.onHost().copyFrom(MemorySegment.ofArray(values));
            device.queueUpload();
            TypedBuffer data = device.onDevice(DataType.FLOAT32);
            world.allReduce(data, data, op);
            world.allReduce(values, op);
            device.download();
            if (device.onHost().mismatch(MemorySegment.ofArray(values)) >= 0) {
                throw CommandException.failure(op + " gives other bits on the device than on the host");
            }
        }
    }
}
