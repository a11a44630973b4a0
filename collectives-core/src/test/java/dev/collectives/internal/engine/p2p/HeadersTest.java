package dev.collectives.internal.engine.p2p;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.collectives.DataType;
import dev.collectives.Golden;
import dev.collectives.Layout;
import dev.collectives.ReduceOp;
import dev.collectives.internal.engine.exec.Signature;
import dev.collectives.internal.view.BaseKind;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Signature hashes and message headers are part of the wire format. */
class HeadersTest {
    @Test
    void signaturesAndHeadersStayAsTheyAre() throws IOException {
        Golden.assertUnchanged(
                "headers.txt",
                Stream.of(
                        signature("barrier", null, null, null, 0, -1),
                        signature("allReduce", DataType.FLOAT64, ReduceOp.SUM, null, 100, -1),
                        signature("reduce", DataType.INT32, ReduceOp.MAX.ordered(), null, 3, 2),
                        signature("allGatherV", DataType.UINT8, null, Layout.of(1, 2), -1, -1),
                        header(MessageHeader.RTS),
                        header(MessageHeader.INLINE)),
                "That needs a new wire version");
    }

    private static String signature(String name, DataType type, ReduceOp op, Layout counts, long count, int root) {
        Signature signature = new Signature();
        signature.set(name, type, false, op, counts, count, root);
        signature.setSequence(41);
        return "%016x %s".formatted(signature.hash(), signature);
    }

    private static String header(int kind) {
        Message message = new Message();
        message.memory().bind(BaseKind.FLOATS, new float[3], 0, 12);
        message.describe(true, DataType.FLOAT32, 1, 7, false);
        message.posted();
        message.id = 9;

        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(MessageHeader.BYTES);
            MessageHeader.write(bytes.address(), kind, message);
            return HexFormat.of().formatHex(bytes.toArray(JAVA_BYTE)) + " " + message;
        }
    }
}
