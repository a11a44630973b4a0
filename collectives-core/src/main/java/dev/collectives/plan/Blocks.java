package dev.collectives.plan;

import java.util.Locale;

/**
 * Some blocks of one buffer. They are {@code count} blocks from {@code first}, taken in runs of {@code run} whose starts
 * are {@code stride} apart; only a copy may name more than one run.
 *
 * <p>Where blocks differ in length, scratch block {@code b} is as long as block {@code b % plan.blocks()}.
 */
public record Blocks(Buffer buffer, int first, int count, int run, int stride) {

    /** No data, for a message that only signals. */
    public static final Blocks NONE = scratch(0, 0);

    /** Where blocks lie. The input is never written. */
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

    /** As many blocks from the same first one, but in runs. The stride may be negative. */
    public Blocks strided(int run, int stride) {
        return new Blocks(buffer, first, count, run, stride);
    }

    public boolean isContiguous() {
        return count <= run;
    }

    /** The number, in its buffer, of the block at an index of these. */
    public int block(int index) {
        return isContiguous() ? first + index : first + index / run * stride + index % run;
    }

    @Override
    public String toString() {
        String runs = isContiguous() ? "" : ", " + run + " of every " + stride;
        return buffer.name().toLowerCase(Locale.ROOT) + "[" + first + (count == 1 ? "" : " +" + count) + runs + "]";
    }
}
