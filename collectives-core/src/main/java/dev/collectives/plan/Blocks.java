package dev.collectives.plan;

import java.util.Locale;

/**
 * A selection of blocks in one buffer: {@code count} blocks, starting at block {@code first}. They lie in runs of
 * {@code run} consecutive blocks, and the runs start {@code stride} blocks apart. Only a copy may use more than one
 * run.
 *
 * <p>If blocks differ in length, scratch block {@code b} is as long as block {@code b % plan.blocks()}.
 */
public record Blocks(Buffer buffer, int first, int count, int run, int stride) {

    /** Selects no data. A message with these blocks only signals. */
    public static final Blocks NONE = scratch(0, 0);

    /** The buffer that holds the blocks. A plan never writes the input. */
    public enum Buffer {
        INPUT,
        OUTPUT,
        SCRATCH;

        public Blocks blocks(int first, int count) {
            return new Blocks(this, first, count, Math.max(1, count), 0);
        }

        public Blocks block(int index) {
            return blocks(index, 1);
        }
    }

    public Blocks {
        if (first < 0 || count < 0 || run < 1 || (count > 0 && first + (count - 1) / run * stride < 0)) {
            throw new IllegalArgumentException(
                    "%d blocks from %d, in runs of %d every %d, do not exist".formatted(count, first, run, stride));
        }
    }

    private static Blocks scratch(int first, int count) {
        return Buffer.SCRATCH.blocks(first, count);
    }

    /** Returns the same number of blocks from the same first block, but in runs. The stride may be negative. */
    public Blocks strided(int run, int stride) {
        return new Blocks(buffer, first, count, run, stride);
    }

    public boolean isContiguous() {
        return count <= run;
    }

    /** Returns the number, within the buffer, of the block at {@code index} in this selection. */
    public int block(int index) {
        return isContiguous() ? first + index : first + index / run * stride + index % run;
    }

    @Override
    public String toString() {
        String runs = isContiguous() ? "" : ", " + run + " of every " + stride;
        return buffer.name().toLowerCase(Locale.ROOT) + "[" + first + (count == 1 ? "" : " +" + count) + runs + "]";
    }
}
