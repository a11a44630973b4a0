package dev.collectives.internal.link.socket;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.collectives.internal.view.AddressSpace;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one frame, which a {@link FramePool} lends.
 *
 * <pre>
 * | kind: 1 | length of the payload: 3 | stream: 4 | word: 8 | payload |
 * </pre>
 */
final class Frame {
    /** A fragment of a transfer. The word is the transfer's signature. */
    static final int DATA = 1;

    /** Lets a stream's sender go on. The word is the part of its window that is free again. */
    static final int CREDIT = 2;

    static final int MESSAGE = 3;
    static final int HEARTBEAT = 4;

    static final int HEADER_BYTES = 16;
    static final int MAX_PAYLOAD_BYTES = (1 << 24) - 1;

    /** The header lies just before the payload, which starts on a cache line. */
    static final int PAYLOAD_OFFSET = 64;

    final int sizeClass;

    /** Its remaining bytes are those that have yet to be written or read. */
    final ByteBuffer buffer;

    private final MemorySegment memory;
    private final long address;

    @Nullable
    Frame next;

    int length;
    long word;

    Frame(MemorySegment memory, int sizeClass) {
        this.memory = memory;
        this.sizeClass = sizeClass;
        buffer = memory.asByteBuffer();
        address = AddressSpace.addressOf(memory);
    }

    long payloadAddress() {
        return address + PAYLOAD_OFFSET;
    }

    void setPayload(byte[] bytes) {
        MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, PAYLOAD_OFFSET, bytes.length);
    }

    /** Writes the header, and makes the whole frame the buffer's remaining bytes. */
    Frame toSend(int kind, int stream, long value) {
        int header = PAYLOAD_OFFSET - HEADER_BYTES;
        buffer.limit(PAYLOAD_OFFSET + length).position(header);
        buffer.putInt(header, kind << 24 | length).putInt(header + 4, stream).putLong(header + 8, value);
        return this;
    }

    /** Makes the payload the buffer's remaining bytes. */
    ByteBuffer toReceive() {
        return buffer.limit(PAYLOAD_OFFSET + length).position(PAYLOAD_OFFSET);
    }

    static int kindOf(int firstWord) {
        return firstWord >>> 24;
    }

    static int lengthOf(int firstWord) {
        return firstWord & MAX_PAYLOAD_BYTES;
    }
}
