package dev.collectives.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.PersistentCollective;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.plan.Operation;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Makes one random call on one rank, and checks it against a sequential loop. Every rank derives the same call from the
 * seed.
 */
final class RandomCall {
    private enum Form {
        BLOCKING,
        ASYNC,
        PERSISTENT
    }

    private final CollectiveTemplate collectives;
    private final long seed;
    private final Collective collective;
    private final int rank;
    private final int size;
    private final int root;
    private final ReferenceArithmetic element;
    private final ReduceOp op;
    private final int count;

    // Each rank chooses these for itself.
    private Form form;
    private final boolean inPlace;
    private GuardedBuffer.Kind inKind;
    private GuardedBuffer.Kind outKind;

    private int round;

    RandomCall(CollectiveTemplate collectives, Operation operation, long seed, int[] boundaries) {
        this(collectives, operation, seed, boundaries, _ -> true, false);
    }

    /** Creates a call with one of the operators that {@code allowed} accepts. With {@code devices}, most buffers are on one. */
    RandomCall(
            CollectiveTemplate collectives,
            Operation operation,
            long seed,
            int[] boundaries,
            Predicate<ReduceOp> allowed,
            boolean devices) {
        this.collectives = collectives;
        this.seed = seed;
        collective = Collective.of(operation);
        rank = collectives.rank();
        size = collectives.size();
        SplittableRandom shared = new SplittableRandom(seed);
        root = collective.isRooted() ? shared.nextInt(size) : 0;
        element = pick(
                shared,
                Arrays.stream(ReferenceArithmetic.values())
                        .filter(type -> type.operators().stream().anyMatch(allowed))
                        .toList());
        ReduceOp plain =
                pick(shared, element.operators().stream().filter(allowed).toList());
        op = shared.nextInt(4) == 0 ? plain.ordered() : plain;
        count = (int) Math.max(
                0, boundaries[shared.nextInt(boundaries.length)] / element.type.byteSize() + shared.nextInt(-1, 2));

        SplittableRandom own = new SplittableRandom(seed * 1021 + rank);
        form = pick(own, List.of(Form.values()));
        inPlace = own.nextInt(3) == 0
                && collective.input(rank == root) != Part.NONE
                && collective.output(rank == root) != Part.NONE;
        List<GuardedBuffer.Kind> kinds = Arrays.stream(GuardedBuffer.Kind.values())
                .filter(kind -> kind != GuardedBuffer.Kind.CONFINED || form == Form.BLOCKING)
                .filter(kind -> !kind.isOnDevice())
                .toList();
        GuardedBuffer.Kind hostInKind = own.nextInt(4) == 0 ? GuardedBuffer.Kind.SHARED : pick(own, kinds);
        GuardedBuffer.Kind hostOutKind = pick(own, kinds);
        inKind = devices ? mostlyOnDevice(own, hostInKind) : hostInKind;
        outKind = devices ? mostlyOnDevice(own, hostOutKind) : hostOutKind;
    }

    RandomCall blockingIn(GuardedBuffer.Kind kind) {
        form = Form.BLOCKING;
        inKind = kind;
        outKind = kind;
        return this;
    }

    /** A strided view takes a copy for each of its short runs, so it is kept to short calls. */
    private GuardedBuffer.Kind mostlyOnDevice(SplittableRandom random, GuardedBuffer.Kind onHost) {
        return switch (random.nextInt(8)) {
            case 0, 1 -> onHost;
            case 2 -> GuardedBuffer.Kind.CONCATENATED_DEVICE;
            case 3 -> count < 1000 ? GuardedBuffer.Kind.STRIDED_DEVICE : GuardedBuffer.Kind.DEVICE;
            default -> GuardedBuffer.Kind.DEVICE;
        };
    }

    private static <T> T pick(SplittableRandom random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void run() {
        List<SharedBuffer> toClose = new ArrayList<>();
        try (Arena confined = Arena.ofConfined()) {
            Layout from = layout(collective.input(rank == root), true);
            Layout to = layout(collective.output(rank == root), false);
            boolean ownInput = collective.input(true) == Part.OWN_BLOCK;
            boolean ownOutput = collective.output(true) == Part.OWN_BLOCK;
            int inCount = (int) from.extent();
            int outCount = (int) to.extent();
            int both = Math.max(inCount, outCount);

            GuardedBuffer in =
                    new GuardedBuffer(inKind, element, inPlace ? both : inCount, collectives, confined, toClose);
            GuardedBuffer out =
                    inPlace ? in : new GuardedBuffer(outKind, element, outCount, collectives, confined, toClose);
            long inStart = inPlace && ownInput && inCount > 0 ? to.offset(rank) : 0;
            long outStart = inPlace && ownOutput && outCount > 0 ? from.offset(rank) : 0;
            TypedBuffer input =
                    from.size() == 0 ? null : inPlace && ownInput ? in.buffer.slice(inStart, inCount) : in.buffer;
            TypedBuffer output =
                    to.size() == 0 ? null : inPlace && ownOutput ? out.buffer.slice(outStart, outCount) : out.buffer;

            try (PersistentCollective persistent =
                    form == Form.PERSISTENT ? call(collectives.persistent(), input, from, output, to) : null) {
                // The call runs twice, since zero copy starts only once the peer has attached a shared buffer.
                for (round = 0; round < 2; round++) {
                    byte[] inImage = in.snapshot();
                    forEach(
                            from,
                            (block, i) -> in.write(inImage, inStart + from.offset(block) + i, input(rank, block, i)));
                    in.restore(inImage);
                    byte[] outImage = inPlace ? inImage : out.snapshot();
                    switch (form) {
                        case BLOCKING -> callBlocking(input, from, output, to);
                        case ASYNC ->
                            call(collectives.async(), input, from, output, to).await();
                        case PERSISTENT -> {
                            persistent.start();
                            persistent.await();
                        }
                    }
                    byte[] result = out.snapshot();
                    forEach(
                            to,
                            (block, i) ->
                                    check(out, result, outImage, outStart + to.offset(block) + i, expected(block, i)));
                    assertThat(in.firstDifferenceFrom(inImage))
                            .as("the first byte of the input that was changed")
                            .isEqualTo(-1);
                    assertThat(out.firstDifferenceFrom(outImage))
                            .as("the first stray byte of the output")
                            .isEqualTo(-1);
                }
            }
            toClose.forEach(SharedBuffer::close);
            in.close();
            if (!inPlace) {
                out.close();
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    "%s of %d %s by %s, root %d, seed %d; rank %d of %d: %s, %s to %s"
                            .formatted(
                                    collective,
                                    count,
                                    element,
                                    op,
                                    root,
                                    seed,
                                    rank,
                                    size,
                                    form,
                                    inKind,
                                    inPlace ? "itself" : outKind),
                    e);
        }
    }

    private void check(GuardedBuffer out, byte[] result, byte[] image, long index, long[] expected) {
        if (expected == null) {
            return;
        }
        long[] actual = out.read(result, index);
        for (int field = 0; field < actual.length; field++) {
            if (element.withoutSignOfZero(actual[field]) != element.withoutSignOfZero(expected[field])) {
                assertThat(actual).as("element %d", index).isEqualTo(expected);
            }
        }
        out.write(image, index, actual);
    }

    private static void forEach(Layout layout, BiConsumer<Integer, Integer> action) {
        for (int block = 0; block < layout.size(); block++) {
            for (int i = 0; i < layout.count(block); i++) {
                action.accept(block, i);
            }
        }
    }

    /**
     * Returns the layout of one of this rank's buffers. The blocks of a V operation have gaps, and lie in reverse
     * order.
     */
    private Layout layout(Part part, boolean input) {
        long[] counts = IntStream.range(
                        0, part == Part.NONE ? 0 : part == Part.OWN_BLOCK || part == Part.VECTOR ? 1 : size)
                .map(block -> part == Part.OWN_BLOCK ? rank : block)
                .mapToLong(peer -> !collective.hasLayout()
                        ? count
                        : collective != Collective.ALL_TO_ALL_V
                                ? variableCount(peer, peer)
                                : input ? variableCount(rank, peer) : variableCount(peer, rank))
                .toArray();
        if (part != Part.VARIABLE_BLOCKS) {
            return Layout.of(counts);
        }
        long[] offsets = new long[size];
        for (int block = size - 2; block >= 0; block--) {
            offsets[block] = offsets[block + 1] + counts[block + 1] + block % 2;
        }
        return Layout.of(counts, offsets);
    }

    private int variableCount(int sender, int receiver) {
        SplittableRandom random = new SplittableRandom(seed + 100L * sender + receiver);
        return random.nextInt(4) == 0 ? 0 : random.nextBoolean() ? count : random.nextInt(count + 1);
    }

    private long[] input(int owner, int block, int index) {
        return enlargeSome(plainInput(owner, block, index), block, index);
    }

    /** Makes every n-th element of a mean so huge that its sum may overflow. An ordered mean keeps values that round. */
    private long[] enlargeSome(long[] value, int block, int index) {
        int every = 1 << Math.floorMod(seed + round, 10);
        boolean huge = collective.reduces() && op.equals(ReduceOp.AVG) && (index + 37 * block + seed / 10) % every == 0;
        return huge ? element.enlarge(value) : value;
    }

    private long[] plainInput(int owner, int block, int index) {
        return element.value(seed + ((((long) round * 64 + owner) * 64 + block) << 24) + index, op);
    }

    /** Returns the expected element, or null where the output must stay unchanged. */
    private long[] expected(int block, int index) {
        return switch (collective.operation()) {
            case BARRIER -> null;
            case BROADCAST -> input(root, 0, index);
            case GATHER, GATHER_V, ALL_GATHER, ALL_GATHER_V -> input(block, 0, index);
            case SCATTER, SCATTER_V -> input(root, rank, index);
            case ALL_TO_ALL, ALL_TO_ALL_V -> input(block, rank, index);
            case REDUCE, ALL_REDUCE -> fold(size, 0, index);
            case REDUCE_SCATTER, REDUCE_SCATTER_V -> fold(size, rank, index);
            case SCAN -> fold(rank + 1, 0, index);
            case EXCLUSIVE_SCAN -> rank == 0 ? element.identity(op.name()) : fold(rank, 0, index);
        };
    }

    private long[] fold(int ranks, int block, int index) {
        long[] result = plainInput(0, block, index);
        for (int next = 1; next < ranks; next++) {
            result = element.combine(op.name(), result, plainInput(next, block, index));
        }
        return op.name().equals("AVG") ? enlargeSome(element.divide(result, ranks), block, index) : result;
    }

    private <R> R call(CollectiveOperations<R> on, TypedBuffer in, Layout from, TypedBuffer out, Layout to) {
        return switch (collective.operation()) {
            case BARRIER -> on.barrier();
            case BROADCAST -> on.broadcast(rank == root ? in : out, root);
            case REDUCE -> on.reduce(in, out, op, root);
            case ALL_REDUCE -> on.allReduce(in, out, op);
            case REDUCE_SCATTER -> on.reduceScatter(in, out, op);
            case SCAN -> on.scan(in, out, op);
            case EXCLUSIVE_SCAN -> on.exclusiveScan(in, out, op);
            case GATHER -> on.gather(in, out, root);
            case SCATTER -> on.scatter(in, out, root);
            case ALL_GATHER -> on.allGather(in, out);
            case ALL_TO_ALL -> on.allToAll(in, out);
            case GATHER_V -> on.gatherV(in, out, out == null ? null : to, root);
            case SCATTER_V -> on.scatterV(in, in == null ? null : from, out, root);
            case ALL_GATHER_V -> on.allGatherV(in, out, to);
            case ALL_TO_ALL_V -> on.allToAllV(in, from, out, to);
            case REDUCE_SCATTER_V -> on.reduceScatterV(in, from, out, op);
        };
    }

    private void callBlocking(TypedBuffer in, Layout from, TypedBuffer out, Layout to) {
        CollectiveTemplate on = collectives;
        switch (collective.operation()) {
            case BARRIER -> on.barrier();
            case BROADCAST -> on.broadcast(rank == root ? in : out, root);
            case REDUCE -> on.reduce(in, out, op, root);
            case ALL_REDUCE -> on.allReduce(in, out, op);
            case REDUCE_SCATTER -> on.reduceScatter(in, out, op);
            case SCAN -> on.scan(in, out, op);
            case EXCLUSIVE_SCAN -> on.exclusiveScan(in, out, op);
            case GATHER -> on.gather(in, out, root);
            case SCATTER -> on.scatter(in, out, root);
            case ALL_GATHER -> on.allGather(in, out);
            case ALL_TO_ALL -> on.allToAll(in, out);
            case GATHER_V -> on.gatherV(in, out, out == null ? null : to, root);
            case SCATTER_V -> on.scatterV(in, in == null ? null : from, out, root);
            case ALL_GATHER_V -> on.allGatherV(in, out, to);
            case ALL_TO_ALL_V -> on.allToAllV(in, from, out, to);
            case REDUCE_SCATTER_V -> on.reduceScatterV(in, from, out, op);
        }
    }
}
