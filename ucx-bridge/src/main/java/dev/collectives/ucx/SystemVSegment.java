package dev.collectives.ucx;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Attaches a peer's {@link UcxMemory} without UCX, which does that only for a peer that its own shared-memory
 * transports reach.
 */
final class SystemVSegment {
    /** A key's entry for System V memory is this length as one byte, the segment's id, and the owner's address. */
    private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;

    private SystemVSegment() {}

    /** Returns the memory's address in this process, or throws {@link UcxException}. */
    static long attach(long remoteAddress, byte[] key) {
        long address = Libc.attachSegment(idOf(remoteAddress, key));
        if (address == -1) {
            throw new UcxException("Linux refuses to map the peer's memory, which needs the same user or group id");
        }
        return address;
    }

    /** The rest of a key differs between versions and devices, so the entry is found by the address in it. */
    private static int idOf(long remoteAddress, byte[] key) {
        ByteBuffer bytes = ByteBuffer.wrap(key).order(ByteOrder.nativeOrder());
        for (int at = 1; at + ENTRY_BYTES <= key.length; at++) {
            if (key[at - 1] == ENTRY_BYTES && bytes.getLong(at + Integer.BYTES) == remoteAddress) {
                return bytes.getInt(at);
            }
        }
        throw new UcxException("The peer's memory is not a System V segment");
    }
}
