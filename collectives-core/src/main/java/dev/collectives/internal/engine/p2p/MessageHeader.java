package dev.collectives.internal.engine.p2p;

import dev.collectives.DataType;
import dev.collectives.internal.engine.exec.Signature;
import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.BoundMemory;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.wire.WireException;
import java.util.Arrays;

/** The header of a point-to-point message. It has 48 bytes, so that it fits one cell of a ring. */
final class MessageHeader {
    /** A short message, whose payload follows. */
    static final int EAGER = 0;
    /** Request to send: a long message waits at its sender. */
    static final int RTS = 1;
    /** Clear to send: a receive has matched an RTS. */
    static final int CTS = 2;
    /** The payload of a long message follows. */
    static final int PAYLOAD = 3;

    static final int EAGER_BYTES = 64 << 10;

    private static final int WORDS = 6;

    private final long[] words = new long[WORDS];
    private final BoundMemory memory = new BoundMemory();

    MessageHeader() {
        memory.bind(BaseKind.LONGS, words, 0, (long) WORDS * Long.BYTES);
    }

    static long hash(DataType type) {
        return Signature.hash(0, type.toString());
    }

    void set(int kind, Message message) {
        words[0] = kind;
        words[1] = message.tag();
        words[2] = message.id;
        words[3] = message.bytes();
        words[4] = message.type().byteSize();
        words[5] = hash(message.type());
    }

    /** Throws {@link WireException} if no correct sender could have written this header. */
    void requireValid() {
        boolean known = words[0] >= EAGER && words[0] <= PAYLOAD;
        boolean whole = words[4] > 0 && words[4] <= Integer.MAX_VALUE && bytes() >= 0 && bytes() % words[4] == 0;
        if (!known || !whole || (kind() == EAGER && bytes() > EAGER_BYTES)) {
            throw new WireException("A message's header is damaged: " + Arrays.toString(words));
        }
    }

    MessageHeader copy() {
        MessageHeader copy = new MessageHeader();
        System.arraycopy(words, 0, copy.words, 0, WORDS);
        return copy;
    }

    void bindTo(Transfer transfer) {
        transfer.bind(memory, 0, memory.bytes(), Long.BYTES);
        transfer.start(0);
    }

    int kind() {
        return (int) words[0];
    }

    int tag() {
        return (int) words[1];
    }

    long id() {
        return words[2];
    }

    long bytes() {
        return words[3];
    }

    int elementBytes() {
        return (int) words[4];
    }

    long typeHash() {
        return words[5];
    }
}
