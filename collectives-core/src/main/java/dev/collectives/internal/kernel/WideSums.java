package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.MemorySegment;

/**
 * Finds where the sums of one format may overflow or have done so, and computes their means from doubles, whose sums cannot overflow.
 * It works on the library's own memory, by address.
 *
 * <p>A shorter format widens to one double. A double widens to two: its upper bits, scaled down, and the remainder.
 * Either way a term has 26 spare bits, so copies of the greatest value sum exactly, and no mean exceeds that value.
 */
public final class WideSums {
    private static final long UPPER_BITS = -1L << 26;
    private static final double SCALE = 0x1p32;

    /** The longs that are tested at once. The loop over them has no branch, so the JIT can use vectors. */
    private static final int BATCH = 512;

    private final FloatFormat format;
    private final int width;
    private final int wideWidth;

    // Each of these has its bits set in every value of a long.
    private final long signs;
    private final long exponentUnits;

    public WideSums(FloatFormat format) {
        this.format = format;
        width = format.width();
        wideWidth = format == FloatFormat.DOUBLE ? 2 * Double.BYTES : Double.BYTES;
        long lowestBits = 0;
        for (int at = 0; at < Long.BYTES; at += width) {
            lowestBits |= 1L << (at * Byte.SIZE);
        }
        signs = lowestBits << (width * Byte.SIZE - 1);
        exponentUnits = lowestBits << format.fractionBits();
    }

    /** Returns how many bytes lie before the first value that is not finite, which is all of them if there is none. */
    public long finiteBytes(long address, long bytes) {
        return bytesBelow(1, address, bytes);
    }

    /**
     * Returns whether a sum of {@code terms} values that are as large as one of these may not be finite. It leaves a
     * factor of two for rounding.
     */
    public boolean mayOverflow(long address, long bytes, int terms) {
        int growth = Integer.SIZE - Integer.numberOfLeadingZeros(terms - 1);
        return bytesBelow(growth + 2, address, bytes) < bytes;
    }

    /**
     * Returns how many bytes lie before the first value that has one of the {@code top} greatest exponents. Adding {@code
     * top} to such an exponent carries into the sign. The greatest of all is that of the infinities and NaNs.
     */
    private long bytesBelow(int top, long address, long bytes) {
        long exponents = signs - exponentUnits;
        long addend = top * exponentUnits;
        long at = 0;
        while (bytes - at >= Long.BYTES) {
            int longs = (int) Math.min(BATCH, (bytes - at) / Long.BYTES);
            if ((carries(address + at, longs, exponents, addend) & signs) != 0) {
                break;
            }
            at += (long) longs * Long.BYTES;
        }
        long sign = Long.lowestOneBit(signs);
        while (at < bytes && (((bits(address + at) & exponents) + addend) & sign) == 0) {
            at += width;
        }
        return at;
    }

    private static long carries(long address, int longs, long exponents, long addend) {
        MemorySegment memory = AddressSpace.segmentOf(address);
        long start = AddressSpace.offsetOf(address);
        long carries = 0;
        for (int i = 0; i < longs; i++) {
            carries |= (memory.get(JAVA_LONG_UNALIGNED, start + (long) i * Long.BYTES) & exponents) + addend;
        }
        return carries;
    }

    public long widenedBytes(long bytes) {
        return bytes / width * wideWidth;
    }

    /** Converts values to terms that are summed as doubles. */
    public void widen(long values, long bytes, long terms) {
        for (long from = values, to = terms; from < values + bytes; from += width, to += wideWidth) {
            double value = read(from);
            if (format == FloatFormat.DOUBLE) {
                // A small value stays whole, because scaling could round it.
                double upper = Double.isFinite(value) && Math.abs(value) >= 1
                        ? Double.longBitsToDouble(Double.doubleToRawLongBits(value) & UPPER_BITS)
                        : 0;
                AddressSpace.set(to + Double.BYTES, Double.doubleToRawLongBits(upper / SCALE));
                value -= upper;
            }
            AddressSpace.set(to, Double.doubleToRawLongBits(value));
        }
    }

    /** Replaces sums by their means. It takes the wide sum only where the plain one is not finite. */
    public void divide(long sums, long bytes, long wideSums, int ranks) {
        for (long at = sums, wide = wideSums; at < sums + bytes; at += width, wide += wideWidth) {
            double sum = read(at);
            write(at, Double.isFinite(sum) ? sum / ranks : wideMean(wide, ranks));
        }
    }

    private double wideMean(long wideSum, int ranks) {
        double mean = Double.longBitsToDouble(AddressSpace.get(wideSum)) / ranks;
        return format == FloatFormat.DOUBLE
                ? mean + Double.longBitsToDouble(AddressSpace.get(wideSum + Double.BYTES)) / ranks * SCALE
                : mean;
    }

    private double read(long address) {
        return format.decode(bits(address));
    }

    private long bits(long address) {
        return switch (width) {
            case 2 -> AddressSpace.segmentOf(address).get(JAVA_SHORT_UNALIGNED, AddressSpace.offsetOf(address));
            case 4 -> AddressSpace.segmentOf(address).get(JAVA_INT_UNALIGNED, AddressSpace.offsetOf(address));
            default -> AddressSpace.get(address);
        };
    }

    private void write(long address, double value) {
        long bits = format.encode(value);
        switch (width) {
            case 2 ->
                AddressSpace.segmentOf(address).set(JAVA_SHORT_UNALIGNED, AddressSpace.offsetOf(address), (short) bits);
            case 4 ->
                AddressSpace.segmentOf(address).set(JAVA_INT_UNALIGNED, AddressSpace.offsetOf(address), (int) bits);
            default -> AddressSpace.set(address, bits);
        }
    }
}
