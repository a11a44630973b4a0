package dev.collectives.internal.check;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.algorithm.Collective.Part;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Problem;
import java.util.Arrays;

/** One rank's buffers, holding {@link Values}. */
final class RankMemory {
    private final Collective collective;
    private final int rank;
    private final int blocks;
    private final int inputBlocks;
    private final long[] output;
    private long[] scratch = {};

    RankMemory(Problem problem, int rank, int blocks) {
        collective = Collective.of(problem.operation());
        this.rank = rank;
        this.blocks = blocks;
        inputBlocks = blocksOf(collective.input(rank == problem.root()));
        output = new long[blocksOf(collective.output(rank == problem.root()))];
        Arrays.fill(output, Values.UNWRITTEN);
    }

    long[] output() {
        return output;
    }

    long[] read(Blocks from) {
        long[] values = new long[from.count()];
        for (int i = 0; i < values.length; i++) {
            int block = from.block(i);
            requireExists(from, block);
            values[i] = switch (from.buffer()) {
                case INPUT -> Values.of(block, rank);
                case OUTPUT -> output[block];
                case SCRATCH -> block < scratch.length ? scratch[block] : Values.UNWRITTEN;
            };
            if (values[i] == Values.UNWRITTEN) {
                throw new PlanFault("it reads " + from.buffer().block(block) + " before that is written");
            }
        }
        return values;
    }

    void write(Blocks to, long[] values) {
        for (int i = 0; i < values.length; i++) {
            int block = to.block(i);
            requireExists(to, block);
            if (!fits(to.buffer(), block, values[i])) {
                throw new PlanFault(
                        "it puts a block into " + to.buffer().block(block) + ", which may have another length");
            }
            if (to.buffer() == Blocks.Buffer.SCRATCH && block >= scratch.length) {
                int known = scratch.length;
                scratch = Arrays.copyOf(scratch, Math.max(block + values.length - i, known + known / 2));
                Arrays.fill(scratch, known, scratch.length, Values.UNWRITTEN);
            }
            (to.buffer() == Blocks.Buffer.OUTPUT ? output : scratch)[block] = values[i];
        }
    }

    private boolean fits(Blocks.Buffer buffer, int block, long value) {
        if (collective.isVector()) {
            return block % blocks == Values.block(value);
        }
        if (!collective.hasLayout()) {
            return true;
        }
        int slotOwner = buffer == Blocks.Buffer.OUTPUT && collective.output(true) == Part.OWN ? rank : block % blocks;
        boolean senderSetsLength = collective.output(true) == Part.LAID_OUT;
        return slotOwner == (senderSetsLength ? Values.expression(value) : Values.block(value))
                && (collective != Collective.ALL_TO_ALL_V || Values.block(value) == rank);
    }

    private void requireExists(Blocks blocks, int block) {
        int count = switch (blocks.buffer()) {
            case INPUT -> inputBlocks;
            case OUTPUT -> output.length;
            case SCRATCH -> collective.lengthsAreShared() ? Integer.MAX_VALUE : 0;
        };
        if (block >= count) {
            throw new PlanFault("this rank has no " + blocks.buffer().block(block));
        }
    }

    private int blocksOf(Part part) {
        return switch (part) {
            case NONE -> 0;
            case OWN -> 1;
            case VECTOR, EQUAL, LAID_OUT -> blocks;
        };
    }
}
