package dev.collectives.internal.algorithm;

import static java.util.Objects.requireNonNull;

import dev.collectives.plan.Operation;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists the collective calls, with what their buffers hold and which ranks have those buffers. */
public enum Collective {
    BARRIER("barrier", Operation.BARRIER, Part.NONE, Part.NONE, RootRole.NONE),
    BROADCAST("broadcast", Operation.BROADCAST, Part.VECTOR, Part.VECTOR, RootRole.SENDS),
    REDUCE("reduce", Operation.REDUCE, Part.VECTOR, Part.VECTOR, RootRole.RECEIVES),
    ALL_REDUCE("allReduce", Operation.ALL_REDUCE, Part.VECTOR, Part.VECTOR, RootRole.NONE),
    REDUCE_SCATTER("reduceScatter", Operation.REDUCE_SCATTER, Part.EQUAL_BLOCKS, Part.OWN_BLOCK, RootRole.NONE),
    SCAN("scan", Operation.SCAN, Part.VECTOR, Part.VECTOR, RootRole.NONE),
    EXCLUSIVE_SCAN("exclusiveScan", Operation.EXCLUSIVE_SCAN, Part.VECTOR, Part.VECTOR, RootRole.NONE),
    GATHER("gather", Operation.GATHER, Part.OWN_BLOCK, Part.EQUAL_BLOCKS, RootRole.RECEIVES),
    SCATTER("scatter", Operation.SCATTER, Part.EQUAL_BLOCKS, Part.OWN_BLOCK, RootRole.SENDS),
    ALL_GATHER("allGather", Operation.ALL_GATHER, Part.OWN_BLOCK, Part.EQUAL_BLOCKS, RootRole.NONE),
    ALL_TO_ALL("allToAll", Operation.ALL_TO_ALL, Part.EQUAL_BLOCKS, Part.EQUAL_BLOCKS, RootRole.NONE),
    GATHER_V("gatherV", Operation.GATHER_V, Part.OWN_BLOCK, Part.VARIABLE_BLOCKS, RootRole.RECEIVES),
    SCATTER_V("scatterV", Operation.SCATTER_V, Part.VARIABLE_BLOCKS, Part.OWN_BLOCK, RootRole.SENDS),
    ALL_GATHER_V("allGatherV", Operation.ALL_GATHER_V, Part.OWN_BLOCK, Part.VARIABLE_BLOCKS, RootRole.NONE),
    ALL_TO_ALL_V("allToAllV", Operation.ALL_TO_ALL_V, Part.VARIABLE_BLOCKS, Part.VARIABLE_BLOCKS, RootRole.NONE),
    REDUCE_SCATTER_V("reduceScatterV", Operation.REDUCE_SCATTER_V, Part.VARIABLE_BLOCKS, Part.OWN_BLOCK, RootRole.NONE),
    NEIGHBOR_ALL_GATHER("neighborAllGather", null, Part.OWN_BLOCK, Part.EQUAL_BLOCKS, RootRole.NONE),
    NEIGHBOR_ALL_TO_ALL("neighborAllToAll", null, Part.EQUAL_BLOCKS, Part.EQUAL_BLOCKS, RootRole.NONE),
    NEIGHBOR_ALL_GATHER_V("neighborAllGatherV", null, Part.OWN_BLOCK, Part.VARIABLE_BLOCKS, RootRole.NONE),
    NEIGHBOR_ALL_TO_ALL_V("neighborAllToAllV", null, Part.VARIABLE_BLOCKS, Part.VARIABLE_BLOCKS, RootRole.NONE);

    /** Says what a buffer holds. */
    public enum Part {
        NONE,
        /** The buffer holds the whole vector, which the plan cuts into blocks. */
        VECTOR,
        /** The buffer holds only this rank's block. */
        OWN_BLOCK,
        /** The buffer holds a block for each rank or neighbour, and all blocks have one length. */
        EQUAL_BLOCKS,
        /** The buffer holds a block for each rank or neighbour, and a layout gives their counts and displacements. */
        VARIABLE_BLOCKS
    }

    private enum RootRole {
        NONE,
        SENDS,
        RECEIVES
    }

    private static final Map<Operation, Collective> BY_OPERATION = new EnumMap<>(Operation.class);

    static {
        for (Operation operation : Operation.values()) {
            BY_OPERATION.put(operation, valueOf(operation.name()));
        }
    }

    private final String label;
    private final @Nullable Operation operation;
    private final Part input;
    private final Part output;
    private final RootRole root;

    Collective(String label, @Nullable Operation operation, Part input, Part output, RootRole root) {
        this.label = label;
        this.operation = operation;
        this.input = input;
        this.output = output;
        this.root = root;
    }

    public static Collective of(Operation operation) {
        return requireNonNull(BY_OPERATION.get(operation));
    }

    /**
     * Returns the operation with this name, in any spelling: {@code allReduce}, {@code allreduce} or {@code
     * all-reduce}.
     */
    public static Operation operationNamed(String name) {
        String letters = name.replaceAll("[-_]", "");
        List<Collective> planned =
                Arrays.stream(Operation.values()).map(Collective::of).toList();
        return planned.stream()
                .filter(collective -> collective.label.equalsIgnoreCase(letters))
                .map(Collective::operation)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no operation '%s'. There are: %s"
                        .formatted(name, planned.stream().map(Collective::label).collect(Collectors.joining(", ")))));
    }

    /** Returns the name of the API's method for this call. */
    public String label() {
        return label;
    }

    /** Returns whether the call follows the edges of a group's topology. Such a call has no {@link #operation}. */
    public boolean isNeighborhood() {
        return operation == null;
    }

    public Operation operation() {
        return requireNonNull(operation);
    }

    public Part input(boolean isRoot) {
        return root == RootRole.SENDS && !isRoot ? Part.NONE : input;
    }

    public Part output(boolean isRoot) {
        boolean absent = isRoot ? this == BROADCAST : root == RootRole.RECEIVES;
        return absent ? Part.NONE : output;
    }

    public boolean isRooted() {
        return root != RootRole.NONE;
    }

    public boolean isVector() {
        return input == Part.VECTOR;
    }

    public boolean hasLayout() {
        return input == Part.VARIABLE_BLOCKS || output == Part.VARIABLE_BLOCKS;
    }

    /**
     * Returns whether every rank knows the length of every block. Only then can all ranks cut a call into the same
     * segments.
     */
    public boolean allRanksKnowLengths() {
        return hasLayout() ? this == ALL_GATHER_V || this == REDUCE_SCATTER_V : !isNeighborhood();
    }

    public boolean reduces() {
        return switch (this) {
            case REDUCE, ALL_REDUCE, REDUCE_SCATTER, REDUCE_SCATTER_V, SCAN, EXCLUSIVE_SCAN -> true;
            default -> false;
        };
    }

    /** Returns the length by which the call's algorithm is selected. It is 0 unless all ranks know the real length. */
    public long selectionBytes(long bytes) {
        return this == BARRIER || !allRanksKnowLengths() ? 0 : bytes;
    }
}
