package dev.collectives.simulation;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Makes one random operation, the same on all ranks, and checks its result. Every element depends on the step, the group,
 * the rank and the index, so data from another call cannot pass for the right result.
 */
final class CheckedCalls {
    private static final List<Consumer<CheckedCalls>> OPERATIONS = List.of(
            CheckedCalls::allReduce,
            CheckedCalls::broadcast,
            CheckedCalls::allGather,
            CheckedCalls::allToAll,
            CheckedCalls::scan,
            CheckedCalls::overlapped,
            CheckedCalls::inSubgroup,
            CheckedCalls::messagesInOrder,
            CheckedCalls::messagesByTag,
            CheckedCalls::messagesFromAnyRank);

    /** A message of this many longs uses a rendezvous. */
    private static final int LONG_LENGTH = 9_000;

    private final CollectiveTemplate group;
    private final SimulatedProcess process;
    private final Trace trace;
    private final int rank;
    private final int size;
    private final int step;
    private final long salt;
    private final SplittableRandom random;
    private final int length;
    private final List<long[]> outputs = new ArrayList<>();

    /** The seed must be equal on the group's ranks, and differ from that of any other step or group. */
    CheckedCalls(CollectiveTemplate group, SimulatedProcess process, Trace trace, int step, long seed) {
        this.group = group;
        this.process = process;
        this.trace = trace;
        this.step = step;
        rank = group.rank();
        size = group.size();
        random = new SplittableRandom(seed);
        salt = random.nextLong();
        length = random.nextInt(8) == 0 ? LONG_LENGTH : random.nextInt(40);
    }

    void run() {
        OPERATIONS.get(random.nextInt(OPERATIONS.size())).accept(this);
    }

    /** Returns a digest of the output buffers, which must not change once a call has returned or thrown. */
    int outputDigest() {
        return Arrays.deepHashCode(outputs.toArray());
    }

    private void allReduce() {
        long[] out = output(length);
        group.allReduce(input(length), TypedBuffer.of(out), ReduceOp.SUM);
        expect("allReduce", out, index -> sum(size, index));
    }

    private void broadcast() {
        int root = random.nextInt(size);
        long[] data = values(rank, 0, length);
        outputs.add(data);
        group.broadcast(data, root);
        expect("broadcast", data, index -> value(root, index));
    }

    private void allGather() {
        int block = Math.ceilDiv(length, size);
        long[] out = output(block * size);
        group.allGather(input(block), TypedBuffer.of(out));
        expect("allGather", out, index -> value(index / block, index % block));
    }

    private void allToAll() {
        int block = Math.ceilDiv(length, size);
        long[] out = output(block * size);
        group.allToAll(input(block * size), TypedBuffer.of(out));
        expect("allToAll", out, index -> value(index / block, rank * block + index % block));
    }

    private void scan() {
        long[] out = output(length);
        group.scan(input(length), TypedBuffer.of(out), ReduceOp.SUM);
        expect("scan", out, index -> sum(rank + 1, index));
    }

    /** The progress thread runs these calls while the program is away. */
    private void overlapped() {
        long[] out = output(length);
        CollectiveRequest reduction = group.async().allReduce(input(length), TypedBuffer.of(out), ReduceOp.SUM);
        CollectiveRequest barrier = group.async().barrier();
        process.sleep(random.nextLong(20_000_000));
        barrier.await();
        reduction.await();
        expect("async allReduce", out, index -> sum(size, index));
    }

    private void inSubgroup() {
        int colors = 1 + random.nextInt(3);
        long[] out = output(length);
        try (CollectiveGroup part = group.split(rank % colors, rank)) {
            part.allReduce(input(length), TypedBuffer.of(out), ReduceOp.SUM);
        }
        expect(
                "allReduce in a subgroup",
                out,
                index -> IntStream.range(0, size)
                        .filter(other -> other % colors == rank % colors)
                        .mapToLong(other -> value(other, index))
                        .sum());
    }

    /** Messages that fit several receives go to them in order, whichever wildcards those use. */
    private void messagesInOrder() {
        exchange(_ -> step, message -> message, () -> random.nextBoolean() ? step : CollectiveTemplate.ANY_TAG);
    }

    private void messagesByTag() {
        int[] next = {3};
        exchange(message -> message, receive -> 3 - receive, () -> next[0]--);
    }

    /** Sends four messages to the next rank. The ranks run at different times, so some messages come before their receives. */
    private void exchange(
            IntUnaryOperator tagOfMessage, IntUnaryOperator messageOfReceive, IntSupplier nextReceiveTag) {
        int source = (rank + size - 1) % size;
        int[] lengths = IntStream.range(0, 4)
                .map(_ -> random.nextBoolean() ? length : 1)
                .toArray();
        List<CollectiveRequest> requests = new ArrayList<>();
        for (int message = 0; message < lengths.length; message++) {
            requests.add(group.async()
                    .send(
                            TypedBuffer.of(values(rank, message, lengths[message])),
                            (rank + 1) % size,
                            tagOfMessage.applyAsInt(message)));
        }
        process.sleep(random.nextLong(2_000_000));
        for (int receive = 0; receive < lengths.length; receive++) {
            requests.add(group.async()
                    .receive(
                            TypedBuffer.of(output(lengths[messageOfReceive.applyAsInt(receive)])),
                            source,
                            nextReceiveTag.getAsInt()));
        }
        requests.forEach(CollectiveRequest::await);
        for (int receive = 0; receive < lengths.length; receive++) {
            int message = messageOfReceive.applyAsInt(receive);
            expect("receive " + receive, outputs.get(receive), index -> value(source, message + index));
        }
    }

    private void messagesFromAnyRank() {
        int root = random.nextInt(size);
        if (rank != root) {
            group.send(input(length), root, step);
        }
        BitSet sources = new BitSet();
        while (rank == root && sources.cardinality() < size - 1) {
            long[] out = output(length);
            int source = group.receive(TypedBuffer.of(out), CollectiveTemplate.ANY_SOURCE, step)
                    .source();
            trace.check(!sources.get(source), () -> process + " has received the message of rank " + source + " twice");
            sources.set(source);
            expect("receive from any rank", out, index -> value(source, index));
        }
        // Otherwise a message of the next step could match.
        group.barrier();
    }

    private void expect(String call, long[] actual, IntToLongFunction expected) {
        trace.check(
                IntStream.range(0, actual.length).allMatch(index -> actual[index] == expected.applyAsLong(index)),
                () -> "%s has a wrong result of %s in step %d".formatted(process, call, step));
        trace.add(Trace.Event.RIGHT_RESULT, process, () -> call + " in step " + step);
    }

    private TypedBuffer input(int count) {
        return TypedBuffer.of(values(rank, 0, count));
    }

    private long[] output(int count) {
        outputs.add(new long[count]);
        return outputs.getLast();
    }

    private long[] values(int of, int from, int count) {
        return IntStream.range(from, from + count)
                .mapToLong(index -> value(of, index))
                .toArray();
    }

    private long value(int of, int index) {
        return (salt + index) * (2L * of + 1);
    }

    /** The first n odd numbers add up to the square of n. */
    private long sum(int ranks, int index) {
        return (salt + index) * ranks * ranks;
    }
}
