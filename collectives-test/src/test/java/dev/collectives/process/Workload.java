package dev.collectives.process;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/**
 * A random series of collectives and messages, whose every result is checked. A step allocates nothing of its own, so
 * that a full heap strikes inside the library.
 */
final class Workload {
    private static final int[] LENGTHS = {1, 2, 7, 64, 300, 2048, 5000, 40_000};
    private static final int LONGEST = LENGTHS[LENGTHS.length - 1];

    /** An element holds its rank, its step and its index in bits of their own, so that no two look alike. */
    private static final long RANK_STRIDE = 1L << 50;

    private static final long STEP_STRIDE = 1L << 20;

    private enum Call {
        BARRIER,
        ALL_REDUCE,
        ASYNC_ALL_REDUCE,
        REDUCE_BY_OWN_OPERATOR,
        BROADCAST,
        ALL_GATHER,
        ALL_TO_ALL,
        SEND_RECEIVE,
        ASYNC_MESSAGES
    }

    /** The views of one length: a block, and a block for each rank. */
    private record Buffers(int length, TypedBuffer in, TypedBuffer out, TypedBuffer allIn, TypedBuffer allOut) {}

    private final CollectiveTemplate group;
    private final int rank;
    private final int size;
    private final SplittableRandom random;
    private final Call[] calls = Call.values();
    private final MemorySegment input;
    private final MemorySegment output;
    private final Buffers[] buffers = new Buffers[LENGTHS.length];
    private final ReduceOp ownSum = ReduceOp.commutative("own sum", this::add);

    private volatile boolean operatorFails;
    private boolean wrong;
    private long step;

    /** All ranks must pass the same seed. */
    Workload(CollectiveTemplate group, long seed) {
        this.group = group;
        rank = group.rank();
        size = group.size();
        random = new SplittableRandom(seed);
        SplittableRandom own = new SplittableRandom(seed + rank);
        TypedBuffer in = newBuffer(own.nextBoolean());
        TypedBuffer out = newBuffer(own.nextBoolean());
        input = in.segment();
        output = out.segment();
        for (int i = 0; i < LENGTHS.length; i++) {
            int length = LENGTHS[i];
            long all = (long) length * size;
            buffers[i] =
                    new Buffers(length, in.slice(0, length), out.slice(0, length), in.slice(0, all), out.slice(0, all));
        }
    }

    void makeOperatorFail() {
        operatorFails = true;
    }

    /** Returns whether a result was wrong. A full heap can hide the error that says so. */
    boolean wasWrong() {
        return wrong;
    }

    void steps(int count) {
        for (int i = 0; i < count; i++) {
            step();
        }
    }

    private void step() {
        step++;
        Call call = calls[random.nextInt(calls.length)];
        Buffers views = buffers[random.nextInt(buffers.length)];
        int root = random.nextInt(size);
        int next = (rank + root) % size;
        int previous = (rank + size - root) % size;
        int length = views.length;
        for (int i = 0; i < (call == Call.ALL_TO_ALL ? length * size : length); i++) {
            input.setAtIndex(JAVA_LONG, i, value(rank, i));
        }
        switch (call) {
            case BARRIER -> group.barrier();
            case ALL_REDUCE -> {
                group.allReduce(views.in, views.out, ReduceOp.SUM);
                requireSums(call, length);
            }
            case ASYNC_ALL_REDUCE -> {
                group.async().allReduce(views.in, views.out, ReduceOp.SUM).await();
                requireSums(call, length);
            }
            case REDUCE_BY_OWN_OPERATOR -> {
                group.reduce(views.in, views.out, ownSum, root);
                requireSums(call, rank == root ? length : 0);
            }
            case BROADCAST -> {
                group.broadcast(rank == root ? views.in : views.out, root);
                requireBlock(call, 0, rank == root ? 0 : length, root, 0);
            }
            case ALL_GATHER -> {
                group.allGather(views.in, views.allOut);
                for (int source = 0; source < size; source++) {
                    requireBlock(call, source * length, length, source, 0);
                }
            }
            case ALL_TO_ALL -> {
                group.allToAll(views.allIn, views.allOut);
                for (int source = 0; source < size; source++) {
                    requireBlock(call, source * length, length, source, rank * length);
                }
            }
            case SEND_RECEIVE -> {
                group.sendReceive(views.in, next, root, views.out, previous, root);
                requireBlock(call, 0, length, previous, 0);
            }
            case ASYNC_MESSAGES -> {
                CollectiveRequest sent = group.async().send(views.in, next, root);
                group.receive(views.out, previous, root);
                sent.await();
                requireBlock(call, 0, length, previous, 0);
            }
        }
    }

    /** A shared buffer is left for the world's {@code close()} to free. */
    private TypedBuffer newBuffer(boolean shared) {
        int count = LONGEST * size;
        return shared ? group.allocate(DataType.INT64, count) : TypedBuffer.of(new long[count]);
    }

    private long value(int ofRank, int index) {
        return (ofRank + 1) * RANK_STRIDE + step * STEP_STRIDE + index;
    }

    private void add(MemorySegment left, MemorySegment right, MemorySegment result, long count) {
        if (operatorFails) {
            throw new ArithmeticException("The operator fails on purpose");
        }
        for (long i = 0; i < count; i++) {
            result.setAtIndex(JAVA_LONG, i, left.getAtIndex(JAVA_LONG, i) + right.getAtIndex(JAVA_LONG, i));
        }
    }

    private void requireSums(Call call, int length) {
        long first = 0;
        for (int source = 0; source < size; source++) {
            first += value(source, 0);
        }
        for (int i = 0; i < length; i++) {
            require(call, i, first + (long) i * size);
        }
    }

    private void requireBlock(Call call, int offset, int length, int source, int sourceOffset) {
        for (int i = 0; i < length; i++) {
            require(call, offset + i, value(source, sourceOffset + i));
        }
    }

    private void require(Call call, int index, long expected) {
        long actual = output.getAtIndex(JAVA_LONG, index);
        if (actual != expected) {
            wrong = true;
            throw new AssertionError(
                    "%s in step %d gave %x at index %d, and not %x".formatted(call, step, actual, index, expected));
        }
    }
}
