package dev.collectives.internal.tooling;

import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.kernel.Arithmetic;
import dev.collectives.plan.Operation;

/** Describes an operation to a tool that has to parse its name, offer its options or size its buffers. */
public record OperationInfo(Operation operation) {
    /**
     * Parses a name in any spelling, such as {@code allreduce} or {@code all-reduce}.
     *
     * @throws IllegalArgumentException with the list of names, if the name is not among them
     */
    public static OperationInfo named(String name) {
        return new OperationInfo(Collective.operationNamed(name));
    }

    /** Returns whether a built-in operator can reduce elements of a type. */
    public static boolean isDefined(ReduceOp op, DataType type) {
        return Arithmetic.of(type, op).isPresent();
    }

    /** Returns the name of the operation's method. */
    public String label() {
        return collective().label();
    }

    public boolean isRooted() {
        return collective().isRooted();
    }

    public boolean reduces() {
        return collective().reduces();
    }

    public boolean hasLayout() {
        return collective().hasLayout();
    }

    public boolean hasInput(boolean isRoot) {
        return collective().input(isRoot) != Collective.Part.NONE;
    }

    /** The root of a broadcast has only an input. */
    public boolean hasOutput(boolean isRoot) {
        return collective().output(isRoot) != Collective.Part.NONE;
    }

    /** Returns {@code ranks} if the root's input has a block for each rank, and otherwise 1. */
    public int inputBlocks(int ranks) {
        return blocks(collective().input(true), ranks);
    }

    /** Returns {@code ranks} if the root's output has a block for each rank, and otherwise 1. */
    public int outputBlocks(int ranks) {
        return blocks(collective().output(true), ranks);
    }

    private Collective collective() {
        return Collective.of(operation);
    }

    private static int blocks(Collective.Part part, int ranks) {
        return part == Collective.Part.EQUAL_BLOCKS || part == Collective.Part.VARIABLE_BLOCKS ? ranks : 1;
    }
}
