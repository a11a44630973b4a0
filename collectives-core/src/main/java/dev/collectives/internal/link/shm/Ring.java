package dev.collectives.internal.link.shm;

import dev.collectives.internal.view.AddressSpace;

/**
 * Where things lie in a ring: memory that one sender and one receiver share. Every word has one writer.
 *
 * <pre>
 *    0  consumed   cells that the receiver has finished with; it acknowledges a loan too
 *    8  refused    what consumed became with the last loan that the receiver had no mapping for
 *  128  revoked    not 0 once the sender has closed
 *  256  cells      64 bytes each, used in turn:
 *                     0  signature
 *                     8  number of the message: 32 | protocol: 2 | length: 30     written last, with release
 *                    16  inline: the payload.   copy: its offset in data.   lend: slot, the owner's address, length
 *  ...  data       fragments, each from the start of a cache line
 * </pre>
 *
 * Cells stand apart from data so that old payload can never look like a new header.
 */
public record Ring(long address, int cells, int dataBytes) {
    static final int CACHE_LINE = 64;
    static final int HEADER = 8;
    static final int BODY = 16;
    static final int INLINE_BYTES = CACHE_LINE - BODY;

    static final int INLINE = 0;
    static final int COPY = 1;
    static final int LEND = 2;

    private static final int CELLS = 256;

    public static long bytesFor(int cells, int dataBytes) {
        return CELLS + (long) cells * CACHE_LINE + dataBytes;
    }

    /** Makes fresh memory an empty ring. */
    public Ring cleared() {
        AddressSpace.ALL.asSlice(address, data() - address).fill((byte) 0);
        return this;
    }

    long consumed() {
        return address;
    }

    long refused() {
        return address + 8;
    }

    long revoked() {
        return address + 128;
    }

    /** The cell of a message, counted from 0. */
    long cell(long message) {
        return address + CELLS + (message & (cells - 1)) * CACHE_LINE;
    }

    long data() {
        return address + CELLS + (long) cells * CACHE_LINE;
    }

    static long header(long message, int protocol, long length) {
        return (message + 1) << 32 | (long) protocol << 30 | length;
    }

    static boolean announces(long header, long message) {
        return (int) (header >>> 32) == (int) (message + 1);
    }

    static int protocol(long header) {
        return (int) header >>> 30;
    }

    static int length(long header) {
        return (int) header & ((1 << 30) - 1);
    }
}
