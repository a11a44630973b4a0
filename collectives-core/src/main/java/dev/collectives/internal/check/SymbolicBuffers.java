package dev.collectives.internal.check;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Problem;
import java.util.Arrays;

/** One rank's input, output and scratch buffers, which hold {@link SymbolicValues}. */
final class SymbolicBuffers {
    private final Collective collective;
    private final int rank;
    private final int blocks;
    private final int inputBlocks;
    private final boolean lengthsDiffer;
    private final long[] output;
    private long[] scratch = {};

    SymbolicBuffers(Problem problem, int rank, int blocks) {
        collective = Collective.of(problem.operation());
        this.rank = rank;
        this.blocks = blocks;
        lengthsDiffer = collective.isVector() || collective.hasLayout();
        inputBlocks = blocksOf(collective.input(rank == problem.root()));
        output = new long[blocksOf(collective.output(rank == problem.root()))];
        Arrays.fill(output, SymbolicValues.UNWRITTEN);
    }

    long[] output() {
        return output;
    }

    long[] read(Blocks from) {
        long[] values = new long[from.count()];
        for (int done = 0; done < values.length; done += from.run()) {
            int first = from.block(done);
            int count = Math.min(from.run(), values.length - done);
            requireExist(from.buffer(), first, count);
            for (int i = 0, block = first; i < count; i++, block++) {
                values[done + i] = switch (from.buffer()) {
                    case INPUT -> SymbolicValues.of(block, rank);
                    case OUTPUT -> output[block];
                    case SCRATCH -> block < scratch.length ? scratch[block] : SymbolicValues.UNWRITTEN;
                };
                if (values[done + i] == SymbolicValues.UNWRITTEN) {
                    throw new InvalidPlanException(
                            "it reads " + from.buffer().block(block) + " before that is written");
                }
            }
        }
        return values;
    }

    void write(Blocks to, long[] values) {
        for (int done = 0; done < values.length; done += to.run()) {
            int first = to.block(done);
            int count = Math.min(to.run(), values.length - done);
            requireExist(to.buffer(), first, count);
            for (int i = 0; lengthsDiffer && i < count; i++) {
                if (!fits(to.buffer(), first + i, values[done + i])) {
                    throw new InvalidPlanException(
                            "it puts a block into " + to.buffer().block(first + i) + ", which may have another length");
                }
            }
            System.arraycopy(values, done, storage(to.buffer(), first + count), first, count);
        }
    }

    /** Returns the array behind the output or the scratch. The scratch grows to at least {@code length} blocks. */
    private long[] storage(Blocks.Buffer buffer, int length) {
        if (buffer == Blocks.Buffer.OUTPUT) {
            return output;
        }
        int known = scratch.length;
        if (length > known) {
            scratch = Arrays.copyOf(scratch, Math.max(length, known + known / 2));
            Arrays.fill(scratch, known, scratch.length, SymbolicValues.UNWRITTEN);
        }
        return scratch;
    }

    /**
     * Returns whether a value has the same length as the block that it is written to, whatever the call's counts are.
     */
    private boolean fits(Blocks.Buffer buffer, int block, long value) {
        int slot = block < blocks ? block : block % blocks;
        if (collective.isVector()) {
            return slot == SymbolicValues.block(value);
        }
        int slotOwner = buffer == Blocks.Buffer.OUTPUT && collective.output(true) == Part.OWN_BLOCK ? rank : slot;
        boolean senderSetsLength = collective.output(true) == Part.VARIABLE_BLOCKS;
        return slotOwner == (senderSetsLength ? SymbolicValues.expression(value) : SymbolicValues.block(value))
                && (collective != Collective.ALL_TO_ALL_V || SymbolicValues.block(value) == rank);
    }

    private void requireExist(Blocks.Buffer buffer, int first, int count) {
        int length = switch (buffer) {
            case INPUT -> inputBlocks;
            case OUTPUT -> output.length;
            case SCRATCH -> collective.allRanksKnowLengths() ? Integer.MAX_VALUE : 0;
        };
        if (count > length - first) {
            throw new InvalidPlanException("this rank has no " + buffer.block(Math.max(first, length)));
        }
    }

    private int blocksOf(Part part) {
        return switch (part) {
            case NONE -> 0;
            case OWN_BLOCK -> 1;
            case VECTOR, EQUAL_BLOCKS, VARIABLE_BLOCKS -> blocks;
        };
    }
}
