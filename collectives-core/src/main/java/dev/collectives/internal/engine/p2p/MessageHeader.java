package dev.collectives.internal.engine.p2p;

import dev.collectives.internal.memory.Buffers;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.WireException;

/**
 * The header of a point-to-point message. It has six words, so that it fits one cell of a ring.
 *
 * <pre>
 *           word 0                                        1      2    3      4              5
 * usually   kind                                          tag    id   bytes  element bytes  type
 * INLINE    tag: 32 | bytes: 8 | element bytes: 16 | kind: 8    type   the payload
 * </pre>
 */
final class MessageHeader {
    /** A short message, whose payload follows. */
    static final int EAGER = 0;
    /** Request to send: a long message waits at its sender. */
    static final int RTS = 1;
    /** Clear to send: a receive has matched an RTS. */
    static final int CTS = 2;
    /** The payload of a long message follows. */
    static final int PAYLOAD = 3;
    /** A message whose payload is in the header. */
    static final int INLINE = 4;

    static final int BYTES = 6 * Long.BYTES;
    static final int INLINE_OFFSET = 2 * Long.BYTES;
    static final int INLINE_BYTES = BYTES - INLINE_OFFSET;
    static final int EAGER_BYTES = 64 << 10;

    private static final long UNTYPED_HASH = Buffers.hash(Buffers.UNTYPED);

    private int kind;
    private int tag;
    private long id;
    private long bytes;
    private int elementBytes;
    private long typeHash;

    /** Writes a message's header to an address. It leaves an inline payload to the caller. */
    static void write(long address, int kind, Message message) {
        long elementBytes = message.type().byteSize();
        if (kind == INLINE) {
            setWord(address, 0, (long) message.tag() << 32 | message.bytes() << 24 | elementBytes << 8 | INLINE);
            setWord(address, 1, message.typeHash());
            return;
        }
        setWord(address, 0, kind);
        setWord(address, 1, message.tag());
        setWord(address, 2, message.id);
        setWord(address, 3, message.bytes());
        setWord(address, 4, elementBytes);
        setWord(address, 5, message.typeHash());
    }

    /** Reads the header at an address. Throws {@link WireException} if no correct sender could have written it. */
    void read(long address) {
        if (!tryRead(address)) {
            throw new WireException("A message's header is damaged: kind %d, %d bytes in elements of %d"
                    .formatted(kind, bytes, elementBytes));
        }
    }

    static boolean isInline(long address) {
        return (word(address, 0) & 0xFF) == INLINE;
    }

    /** Reads the header at an address, and returns whether a correct sender could have written it. */
    boolean tryRead(long address) {
        long first = word(address, 0);
        boolean inline = isInline(address);
        long element = inline ? (first >> 8) & 0xFFFF : word(address, 4);
        kind = inline ? INLINE : (int) first;
        tag = (int) (inline ? first >> 32 : word(address, 1));
        id = inline ? 0 : word(address, 2);
        bytes = inline ? (first >> 24) & 0xFF : word(address, 3);
        elementBytes = (int) element;
        typeHash = word(address, inline ? 1 : 5);
        long most = inline ? INLINE_BYTES : kind == EAGER ? EAGER_BYTES : Long.MAX_VALUE;
        boolean known = inline || (first >= EAGER && first <= PAYLOAD);
        return known
                && element > 0
                && element <= Integer.MAX_VALUE
                && bytes >= 0
                && bytes <= most
                && bytes % element == 0;
    }

    /** Returns whether the message has a receive's type, and is not too long for it. An empty one has no type. */
    boolean fits(Message receive) {
        return bytes == 0 || (hasTypeOf(receive) && bytes <= receive.bytes());
    }

    /** Untyped bytes come in fragments of whole cache lines, which must not split the receive's elements. */
    boolean hasTypeOf(Message receive) {
        long size = receive.type().byteSize();
        return typeHash == receive.typeHash()
                || receive.typeHash() == UNTYPED_HASH
                || (typeHash == UNTYPED_HASH && bytes % size == 0 && 64 % size == 0);
    }

    MessageHeader copy() {
        MessageHeader copy = new MessageHeader();
        copy.kind = kind;
        copy.tag = tag;
        copy.id = id;
        copy.bytes = bytes;
        copy.elementBytes = elementBytes;
        copy.typeHash = typeHash;
        return copy;
    }

    int kind() {
        return kind;
    }

    int tag() {
        return tag;
    }

    long id() {
        return id;
    }

    long bytes() {
        return bytes;
    }

    int elementBytes() {
        return elementBytes;
    }

    long typeHash() {
        return typeHash;
    }

    private static long word(long address, int index) {
        return AddressSpace.get(address + (long) index * Long.BYTES);
    }

    private static void setWord(long address, int index, long value) {
        AddressSpace.set(address + (long) index * Long.BYTES, value);
    }
}
