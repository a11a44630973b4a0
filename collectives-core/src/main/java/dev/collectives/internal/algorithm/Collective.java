package dev.collectives.internal.algorithm;

import static java.util.Objects.requireNonNull;

import dev.collectives.plan.Operation;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table of collective calls: what each one's buffers hold, and which ranks have them. */
public enum Collective {
    BARRIER("barrier", Operation.BARRIER, Part.NONE, Part.NONE, Root.NONE),
    BROADCAST("broadcast", Operation.BROADCAST, Part.VECTOR, Part.VECTOR, Root.SENDS),
    REDUCE("reduce", Operation.REDUCE, Part.VECTOR, Part.VECTOR, Root.RECEIVES),
    ALL_REDUCE("allReduce", Operation.ALL_REDUCE, Part.VECTOR, Part.VECTOR, Root.NONE),
    REDUCE_SCATTER("reduceScatter", Operation.REDUCE_SCATTER, Part.EQUAL, Part.OWN, Root.NONE),
    SCAN("scan", Operation.SCAN, Part.VECTOR, Part.VECTOR, Root.NONE),
    EXCLUSIVE_SCAN("exclusiveScan", Operation.EXCLUSIVE_SCAN, Part.VECTOR, Part.VECTOR, Root.NONE),
    GATHER("gather", Operation.GATHER, Part.OWN, Part.EQUAL, Root.RECEIVES),
    SCATTER("scatter", Operation.SCATTER, Part.EQUAL, Part.OWN, Root.SENDS),
    ALL_GATHER("allGather", Operation.ALL_GATHER, Part.OWN, Part.EQUAL, Root.NONE),
    ALL_TO_ALL("allToAll", Operation.ALL_TO_ALL, Part.EQUAL, Part.EQUAL, Root.NONE),
    GATHER_V("gatherV", Operation.GATHER_V, Part.OWN, Part.LAID_OUT, Root.RECEIVES),
    SCATTER_V("scatterV", Operation.SCATTER_V, Part.LAID_OUT, Part.OWN, Root.SENDS),
    ALL_GATHER_V("allGatherV", Operation.ALL_GATHER_V, Part.OWN, Part.LAID_OUT, Root.NONE),
    ALL_TO_ALL_V("allToAllV", Operation.ALL_TO_ALL_V, Part.LAID_OUT, Part.LAID_OUT, Root.NONE),
    REDUCE_SCATTER_V("reduceScatterV", Operation.REDUCE_SCATTER_V, Part.LAID_OUT, Part.OWN, Root.NONE),
    NEIGHBOR_ALL_GATHER("neighborAllGather", null, Part.OWN, Part.EQUAL, Root.NONE),
    NEIGHBOR_ALL_TO_ALL("neighborAllToAll", null, Part.EQUAL, Part.EQUAL, Root.NONE),
    NEIGHBOR_ALL_GATHER_V("neighborAllGatherV", null, Part.OWN, Part.LAID_OUT, Root.NONE),
    NEIGHBOR_ALL_TO_ALL_V("neighborAllToAllV", null, Part.LAID_OUT, Part.LAID_OUT, Root.NONE);

    /** What a buffer holds. */
    public enum Part {
        NONE,
        /** The whole vector, which the plan cuts up. */
        VECTOR,
        /** This rank's block. */
        OWN,
        /** A block for each rank or neighbour, all of one length. */
        EQUAL,
        /** A block for each rank or neighbour, where a layout says. */
        LAID_OUT
    }

    private enum Root {
        NONE,
        SENDS,
        RECEIVES
    }

    private static final Map<Operation, Collective> BY_OPERATION = new EnumMap<>(Operation.class);

    static {
        Arrays.stream(Operation.values()).forEach(operation -> BY_OPERATION.put(operation, valueOf(operation.name())));
    }

    private final String label;
    private final @Nullable Operation operation;
    private final Part input;
    private final Part output;
    private final Root root;

    Collective(String label, @Nullable Operation operation, Part input, Part output, Root root) {
        this.label = label;
        this.operation = operation;
        this.input = input;
        this.output = output;
        this.root = root;
    }

    public static Collective of(Operation operation) {
        return requireNonNull(BY_OPERATION.get(operation));
    }

    /** The operation of a name in any spelling: {@code allReduce}, {@code allreduce}, {@code all-reduce}. */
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

    /** The name of its method. */
    public String label() {
        return label;
    }

    /** Whether it follows a group's own edges, and so has no {@link #operation}. */
    public boolean isNeighborhood() {
        return operation == null;
    }

    public Operation operation() {
        return requireNonNull(operation);
    }

    public Part input(boolean isRoot) {
        return root == Root.SENDS && !isRoot ? Part.NONE : input;
    }

    public Part output(boolean isRoot) {
        boolean absent = isRoot ? this == BROADCAST : root == Root.RECEIVES;
        return absent ? Part.NONE : output;
    }

    public boolean isRooted() {
        return root != Root.NONE;
    }

    public boolean isVector() {
        return input == Part.VECTOR;
    }

    public boolean hasLayout() {
        return input == Part.LAID_OUT || output == Part.LAID_OUT;
    }

    /** Whether every rank knows the length of every block, so that all can cut a call into the same segments. */
    public boolean lengthsAreShared() {
        return hasLayout() ? this == ALL_GATHER_V || this == REDUCE_SCATTER_V : !isNeighborhood();
    }

    public boolean reduces() {
        return switch (this) {
            case REDUCE, ALL_REDUCE, REDUCE_SCATTER, REDUCE_SCATTER_V, SCAN, EXCLUSIVE_SCAN -> true;
            default -> false;
        };
    }

    /** The length by which a call's algorithm is chosen, which must be one that all ranks know. */
    public long pricedAt(long bytes) {
        return this == BARRIER || !lengthsAreShared() ? 0 : bytes;
    }
}
