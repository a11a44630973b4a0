package dev.collectives.internal.group;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.internal.algorithm.Neighborhood;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.exec.CallArgs;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.Overlap;
import dev.collectives.internal.wire.Feature;
import dev.collectives.plan.Step;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Checks a call's arguments, binds its memory, and completes its {@link CallArgs}. It throws before anything is sent. For contiguous buffers it
 * allocates only when it throws.
 */
public final class ArgumentBinder {
    private final GroupMembers members;
    private final int rank;
    private final int size;
    private final @Nullable Neighborhood neighborhood;
    private final Object allocator;
    /** The features that all members have. */
    private final Set<Feature> features = EnumSet.allOf(Feature.class);

    ArgumentBinder(GroupMembers members, @Nullable Neighborhood neighborhood, Object allocator) {
        this.members = members;
        rank = members.rank();
        size = members.size();
        this.neighborhood = neighborhood;
        this.allocator = allocator;
        members.processes()
                .forEach(process ->
                        features.removeIf(feature -> !process.capabilities().has(feature)));
    }

    Set<Feature> features() {
        return features;
    }

    boolean allMembersHave(Feature feature) {
        return features.contains(feature);
    }

    /** Returns the length in bytes that selects the algorithm, which is the same on every rank. */
    long bind(Call call, CallArgs args, @Nullable TypedBuffer in, @Nullable TypedBuffer out, boolean blocking) {
        checkOperatorAndRoot(args);
        Collective collective = args.collective();
        Part inPart = collective.input(rank == args.root());
        Part outPart = collective.output(rank == args.root());
        TypedBuffer input = inPart == Part.NONE ? null : notNull(in, "input");
        TypedBuffer output = outPart == Part.NONE ? null : notNull(out, "output");
        TypedBuffer either = input == null ? output : input;
        if (either == null) {

            return 0;
        }
        DataType type = either.type();
        if (output != null && !output.type().equals(type) && hasElements(output, outPart, args.outLayout())) {
            if (hasElements(either, inPart, args.inLayout())) {
                throw new IllegalArgumentException("The input is " + input + ", but the output is " + output);
            }
            type = output.type();
        }
        if (input != null) {
            call.input().bind(requireUsable(input, false, blocking), type, allocator);
        }
        if (output != null) {
            call.output().bind(requireUsable(output, true, blocking), type, allocator);
        }
        if (!collective.isVector()) {
            // A layout that this rank does not need, as away from the root, is ignored.
            args.inLayout(
                    inPart == Part.VARIABLE_BLOCKS
                            ? requireFits(args.inLayout(), requireNonNull(input), inputBlocks(collective), "input")
                            : null);
            args.outLayout(
                    outPart == Part.VARIABLE_BLOCKS
                            ? requireFits(args.outLayout(), requireNonNull(output), outputBlocks(collective), "output")
                            : null);
            return bindBlocks(call, args, type, input, output);
        }
        long shift = CallArgs.NO_OVERLAP;
        if (input != null && output != null) {
            requireCount(output, input.count(), "output");
            shift = Overlap.between(Buffers.view(input), Buffers.view(output))
                    ? requireSameMemory(input, output)
                    : CallArgs.NO_OVERLAP;
        }
        args.type(type).counts(either.count(), either.count()).shift(shift);
        return either.count() * type.byteSize();
    }

    /** Binds the first elements of an array for an in-place allreduce or a broadcast, without allocating a buffer. */
    long bindArray(Call call, CallArgs args, Object array, DataType type, int count) {
        checkOperatorAndRoot(args);
        Collective collective = args.collective();
        long bytes = count * type.byteSize();
        BaseKind baseKind = Buffers.arrayKind(type);
        boolean reads = collective.input(rank == args.root()) != Part.NONE;
        boolean writes = collective.output(rank == args.root()) != Part.NONE;
        if (reads) {
            call.input().bind(baseKind, array, 0, bytes);
        }
        if (writes) {
            call.output().bind(baseKind, array, 0, bytes);
        }
        args.type(type).counts(count, count).shift(reads && writes ? 0 : CallArgs.NO_OVERLAP);
        return bytes;
    }

    void bind(Message message, boolean sends, @Nullable TypedBuffer buffer, int peer, int tag, boolean blocking) {
        TypedBuffer data = notNull(buffer, "data");
        if (peer != CollectiveTemplate.NO_RANK && (sends || peer != CollectiveTemplate.ANY_SOURCE)) {
            checkRank(peer, sends ? "destination" : "source");
        }
        if (tag < 0 && (sends || tag != CollectiveTemplate.ANY_TAG)) {
            throw new IllegalArgumentException("A tag is 0 or more, but got " + tag);
        }
        BufferView view = requireUsable(data, !sends, blocking);
        message.memory().bind(view, data.type(), allocator);
        message.describe(sends, data.type(), peer, tag, view.isConfined());
    }

    /** Refuses a compressed operator wherever it does not apply. The arguments must be bound. */
    void checkCompression(CallArgs args) {
        ReduceOp op = args.op();
        if (op == null || op.compression().isEmpty()) {
            return;
        }
        Collective collective = args.collective();
        if (collective != Collective.ALL_REDUCE
                && collective != Collective.REDUCE_SCATTER
                && collective != Collective.REDUCE) {
            throw new IllegalArgumentException(
                    op + " is for allReduce, reduceScatter and reduce, but the call is " + collective.label());
        }
        if (!DataType.FLOAT32.equals(args.type())) {
            throw new IllegalArgumentException(op + " is for FLOAT32, but the type is " + args.type());
        }
        if (!allMembersHave(Feature.COMPRESSION)) {
            List<Integer> older = IntStream.range(0, size)
                    .filter(other -> !members.process(other).capabilities().has(Feature.COMPRESSION))
                    .boxed()
                    .toList();
            throw new CollectiveMismatchException(
                    "%s cannot run, because ranks %s have a release without compression. Upgrade them, or use %s"
                            .formatted(op, older, op.name()),
                    older);
        }
    }

    void checkRank(int other, String role) {
        if (other < 0 || other >= size) {
            throw new IllegalArgumentException(
                    "The %s is %d, but the group has ranks 0 to %d".formatted(role, other, size - 1));
        }
    }

    public static <T> T notNull(@Nullable T argument, String role) {
        if (argument == null) {
            throw new IllegalArgumentException("The " + role + " is null");
        }
        return argument;
    }

    static BufferView requireUsable(TypedBuffer buffer, boolean written, boolean blocking) {
        BufferView view = Buffers.view(buffer);
        if (written && view.isReadOnly()) {
            throw new IllegalArgumentException("The call writes to " + buffer + ", which is read-only");
        }
        if (!blocking && view.isConfined()) {
            throw new IllegalArgumentException(
                    "Other threads run async and persistent calls, so they cannot use the confined memory of " + buffer
                            + ". Use Arena.ofShared(), Arena.ofAuto() or allocate()");
        }
        if (!view.isAccessible()) {
            throw new IllegalArgumentException(
                    "The memory of " + buffer + " is closed, or is confined to another thread");
        }
        return view;
    }

    static Layout requireFits(@Nullable Layout argument, TypedBuffer buffer, int blocks, String role) {
        if (argument == null) {
            throw new IllegalArgumentException("The layout of the " + role + " is null");
        }
        if (argument.size() != blocks) {
            throw new IllegalArgumentException(
                    "The layout of the %s needs %d blocks, but has %d".formatted(role, blocks, argument.size()));
        }
        if (argument.extent() > buffer.count()) {
            throw new IllegalArgumentException("The layout of the %s needs %d elements, but that is %s"
                    .formatted(role, argument.extent(), buffer));
        }
        return argument;
    }

    private long bindBlocks(
            Call call, CallArgs args, DataType type, @Nullable TypedBuffer in, @Nullable TypedBuffer out) {
        Collective collective = args.collective();
        Layout inLayout = args.inLayout();
        Layout outLayout = args.outLayout();
        if (outLayout != null && outLayout.overlaps()) {
            throw new IllegalArgumentException("The blocks of an output may not overlap: " + outLayout);
        }
        boolean ownIsInput = collective.input(true) == Part.OWN_BLOCK;
        TypedBuffer own = ownIsInput ? in : collective.output(true) == Part.OWN_BLOCK ? out : null;
        Layout layout = inLayout == null ? outLayout : inLayout;
        boolean overlapping = in != null && out != null && Overlap.between(Buffers.view(in), Buffers.view(out));
        // As with MPI_IN_PLACE, a buffer that is passed twice holds this rank's block at that block's position. A
        // reduction writes its result to the start of it.
        boolean givenTwice = overlapping
                && own != null
                && !collective.isNeighborhood()
                && isSame(requireNonNull(in), requireNonNull(out));

        long ownCount =
                own == null ? 0 : !givenTwice ? own.count() : layout == null ? own.count() / size : layout.count(rank);
        long count = layout != null
                ? Math.max(ownCount, Math.max(maxBlockCount(inLayout), maxBlockCount(outLayout)))
                : own != null ? ownCount : equalBlockCount(collective, requireNonNull(in), requireNonNull(out));
        if (in != null && collective.input(true) == Part.EQUAL_BLOCKS) {
            requireCount(in, count * inputBlocks(collective), "input");
        }
        if (out != null && collective.output(true) == Part.EQUAL_BLOCKS) {
            requireCount(out, count * outputBlocks(collective), "output");
        }
        if (layout != null) {
            checkOwnBlocks(collective, ownCount, inLayout, outLayout);
        }

        long shift = CallArgs.NO_OVERLAP;
        if (overlapping && (own == null || collective.isNeighborhood())) {
            shift = requireSameMemory(requireNonNull(in), requireNonNull(out));
        } else if (overlapping) {
            long ownStart = layout == null ? rank * count : layout.offset(rank);
            long offset = givenTwice && collective.reduces() ? 0 : ownStart * type.byteSize();
            if (givenTwice) {
                (ownIsInput ? call.input() : call.output()).narrow(offset, ownCount * type.byteSize());
            } else if (!Overlap.isSliceOf(
                            Buffers.view(requireNonNull(own)),
                            Buffers.view(requireNonNull(ownIsInput ? out : in)),
                            offset)
                    || (layout != null && layout.overlaps())) {
                throw badOverlap();
            }
            shift = ownIsInput ? offset : -offset;
        }
        args.type(type).counts(count, ownCount).shift(shift);
        return collective.selectionBytes(count * type.byteSize());
    }

    /** Checks the lengths of what this rank sends to itself. No message carries that, so no signature checks it. */
    private void checkOwnBlocks(
            Collective collective, long ownCount, @Nullable Layout inLayout, @Nullable Layout outLayout) {
        if (!collective.isNeighborhood()) {
            checkOwnBlock(
                    inLayout == null ? ownCount : inLayout.count(rank),
                    outLayout == null ? ownCount : outLayout.count(rank));
            return;
        }
        List<Step.Copy> loops = requireNonNull(neighborhood).selfLoops();
        for (int i = 0; i < loops.size(); i++) {
            long sent = inLayout == null
                    ? ownCount
                    : inLayout.count(loops.get(i).source().first());
            checkOwnBlock(
                    sent, requireNonNull(outLayout).count(loops.get(i).target().first()));
        }
    }

    private static void checkOwnBlock(long inInput, long inOutput) {
        if (inInput != inOutput) {
            throw new IllegalArgumentException(
                    "This rank's own block has %d elements in the input, but %d in the output"
                            .formatted(inInput, inOutput));
        }
    }

    /** Returns whether the call uses any element of a buffer. If it does not, the buffer's type does not matter. */
    private static boolean hasElements(TypedBuffer buffer, Part part, @Nullable Layout layout) {
        return (part == Part.VARIABLE_BLOCKS && layout != null ? layout.extent() : buffer.count()) > 0;
    }

    private void checkOperatorAndRoot(CallArgs args) {
        if (args.op() == null && args.collective().reduces()) {
            throw new IllegalArgumentException("The operator is null");
        }
        if (args.collective().isRooted()) {
            checkRank(args.root(), "root");
        }
    }

    private long equalBlockCount(Collective collective, TypedBuffer in, TypedBuffer out) {
        int blocks = inputBlocks(collective) > 0 ? inputBlocks(collective) : Math.max(1, outputBlocks(collective));
        TypedBuffer measured = inputBlocks(collective) > 0 ? in : out;
        if (measured.count() % blocks != 0) {
            throw new IllegalArgumentException(measured + " does not divide into " + blocks + " equal blocks");
        }
        return measured.count() / blocks;
    }

    private int inputBlocks(Collective collective) {
        return collective.isNeighborhood() ? requireNonNull(neighborhood).destinationCount() : size;
    }

    private int outputBlocks(Collective collective) {
        return collective.isNeighborhood() ? requireNonNull(neighborhood).sourceCount() : size;
    }

    private static long maxBlockCount(@Nullable Layout layout) {
        long longest = 0;
        for (int block = 0; layout != null && block < layout.size(); block++) {
            longest = Math.max(longest, layout.count(block));
        }
        return longest;
    }

    private static void requireCount(TypedBuffer buffer, long count, String role) {
        if (buffer.count() != count) {
            throw new IllegalArgumentException("The %s needs %d elements, but is %s".formatted(role, count, buffer));
        }
    }

    /** Throws unless two overlapping buffers are the same memory. Returns the shift between them, which is 0. */
    static long requireSameMemory(TypedBuffer in, TypedBuffer out) {
        if (!isSame(in, out)) {
            throw badOverlap();
        }
        return 0;
    }

    private static boolean isSame(TypedBuffer in, TypedBuffer out) {
        return Buffers.view(in).bytes() == Buffers.view(out).bytes()
                && Overlap.isSliceOf(Buffers.view(in), Buffers.view(out), 0);
    }

    private static IllegalArgumentException badOverlap() {
        return new IllegalArgumentException(
                "The input and the output overlap. They may only be the same memory, or one of them this rank's own block of the other");
    }
}
