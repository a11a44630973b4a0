package dev.collectives.internal.link.shm;

import dev.collectives.internal.view.AddressSpace;

/**
 * The layout of a ring: a single-producer, single-consumer queue in memory that two ranks share. Every word has one
 * writer at a time.
 *
 * <pre>
 *    0  consumed   how many cells the receiver has finished with; this also acknowledges a zero-copy message
 *    8  refused    the number of the latest zero-copy message that the receiver could not map
 *   16  detached   not 0 once the receiver has closed
 *  128  revoked    not 0 once the sender has closed
 *  136  reclaimed  not 0 once the sender has taken back a data area that still held messages
 *  144  sleeps     not 0 while the sender sleeps; see {@link Doorbell}
 *  152  sleeps     the same for the receiver, which writes it so rarely that it may share the sender's cache line
 *  256  cells      64 bytes each, used in turn:
 *                     0  signature
 *                     8  message number, from 1: 32 bits | protocol: 2 | length: 30     written last, with release
 *                    16  inline: the payload.  copy: its offset in data, or in the pool.
 *                          zero copy: slot, owner's address, length; or -1, and the offset of an {@link IpcOffer}
 *  ...  data       fragments, each of which starts on a cache line
 * </pre>
 *
 * The cells are separate from the data, so that old payload can never look like a new header.
 */
public record RingLayout(long address, int cells, int dataBytes) {
    static final int CACHE_LINE = 64;
    static final int HEADER = 8;
    static final int BODY = 16;
    static final int INLINE_BYTES = CACHE_LINE - BODY;

    static final int INLINE = 0;
    static final int COPY = 1;
    static final int ZERO_COPY = 2;

    /** A copy that the receiver overwrites with its reply before it consumes the cell. */
    static final int COPY_FOR_REPLY = 3;

    /** Stands in place of the slot in a zero-copy message that offers device memory. */
    static final int DEVICE_SLOT = -1;

    private static final int CELLS = 256;

    public static long bytesFor(int cells, int dataBytes) {
        return CELLS + (long) cells * CACHE_LINE + dataBytes;
    }

    /** Zeroes the counters and the cells, which makes newly allocated memory an empty ring. */
    public RingLayout cleared() {
        AddressSpace.slice(address, data() - address).fill((byte) 0);
        return this;
    }

    long consumed() {
        return address;
    }

    long refused() {
        return address + 8;
    }

    long detached() {
        return address + 16;
    }

    long reclaimed() {
        return address + 136;
    }

    long senderSleeps() {
        return address + 144;
    }

    long receiverSleeps() {
        return address + 152;
    }

    long revoked() {
        return address + 128;
    }

    /** Returns the address of a message's cell. Messages count from 0 here. */
    long cell(long message) {
        return address + CELLS + (message & (cells - 1)) * CACHE_LINE;
    }

    long data() {
        return address + CELLS + (long) cells * CACHE_LINE;
    }

    static long header(long message, int protocol, long length) {
        return (message + 1) << 32 | (long) protocol << 30 | length;
    }

    static boolean isHeaderOf(long header, long message) {
        return (int) (header >>> 32) == (int) (message + 1);
    }

    static int protocol(long header) {
        return (int) header >>> 30;
    }

    static int length(long header) {
        return (int) header & ((1 << 30) - 1);
    }
}
