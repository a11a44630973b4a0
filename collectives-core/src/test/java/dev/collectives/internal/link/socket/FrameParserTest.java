package dev.collectives.internal.link.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.wire.WireException;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Feeds the parser frames in random pieces, whole and damaged. */
class FrameParserTest implements FrameParser.Listener {
    private static final int MAX_FRAGMENT_BYTES = 20_000;
    private static final long SEED = Long.getLong("tests.seed", 1);

    @AutoClose
    private final FramePool pool = new FramePool();

    private final List<String> parsed = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(SEED);

    @Test
    void aFrameHasTheDocumentedBytes() {
        assertThat(HexFormat.of().formatHex(bytesOf(Frame.DATA, 7, 0x1122334455L, new byte[] {1, 2, 3})))
                .isEqualTo("01" + "000003" + "00000007" + "0000001122334455" + "010203");
    }

    @Test
    void framesComeOutAsTheyWentInHoweverTheyAreCut() {
        for (int round = 0; round < 300; round++) {
            List<String> sent = new ArrayList<>();
            feed(randomFrames(sent));
            assertThat(parsed).as("round %d of seed %d", round, SEED).isEqualTo(sent);
        }
    }

    @Test
    void damagedFramesAreRefusedOrParsedInBoundedMemory() {
        int refused = 0;
        for (int round = 0; round < 3000; round++) {
            byte[] bytes = randomFrames(new ArrayList<>());
            for (int change = random.nextInt(1, 4); change > 0; change--) {
                // A random place would nearly always be in a payload.
                bytes[random.nextInt(Math.min(bytes.length, random.nextBoolean() ? 48 : bytes.length))] =
                        (byte) random.nextInt();
            }
            try {
                feed(bytes);
            } catch (WireException e) {
                refused++;
                assertThat(e).hasMessageMatching("it sent a frame (of the unknown kind|that claims) .*");
            }
        }
        assertThat(refused).isBetween(100, 2900);
        assertThat(pool.bytes()).isLessThan(5L * MAX_FRAGMENT_BYTES);
    }

    @ParameterizedTest
    @ValueSource(ints = {Frame.DATA, Frame.CREDIT, Frame.HEARTBEAT})
    void aHugeLengthIsRefusedBeforeAnythingIsAllocated(int kind) {
        byte[] header = ByteBuffer.allocate(Frame.HEADER_BYTES)
                .putInt(kind << 24 | Frame.MAX_PAYLOAD_BYTES)
                .array();
        assertThatThrownBy(() -> feed(header))
                .isInstanceOf(WireException.class)
                .hasMessageContaining("claims 16777215 bytes");
        assertThat(pool.bytes()).isLessThan(MAX_FRAGMENT_BYTES);
    }

    @Override
    public void data(int stream, Frame frame) {
        parsed.add(describe(
                Frame.DATA,
                stream,
                frame.word,
                AddressSpace.slice(frame.payloadAddress(), frame.length).toArray(ValueLayout.JAVA_BYTE)));
        pool.release(frame);
    }

    @Override
    public void credit(int stream, long bytes) {
        parsed.add(describe(Frame.CREDIT, stream, bytes, new byte[0]));
    }

    @Override
    public void message(byte[] message) {
        parsed.add(describe(Frame.MESSAGE, 0, 0, message));
    }

    @Override
    public void heartbeat(long word) {
        parsed.add(describe(Frame.HEARTBEAT, 0, word, new byte[0]));
    }

    private void feed(byte[] bytes) {
        parsed.clear();
        FrameParser parser = new FrameParser(this, pool, MAX_FRAGMENT_BYTES);
        try {
            for (int at = 0, piece; at < bytes.length; at += piece) {
                ByteBuffer target = parser.target();
                piece = Math.min(Math.min(target.remaining(), bytes.length - at), 1 << random.nextInt(16));
                parser.filled(target.put(bytes, at, piece));
                parser.parse();
            }
        } finally {
            parser.close();
        }
    }

    private byte[] randomFrames(List<String> sent) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (int left = random.nextInt(1, 8); left > 0; left--) {
            int kind = random.nextInt(Frame.DATA, Frame.HEARTBEAT + 1);
            boolean hasPayload = kind == Frame.DATA || kind == Frame.MESSAGE;
            byte[] payload = new byte[hasPayload ? random.nextInt(MAX_FRAGMENT_BYTES + 1) >> random.nextInt(16) : 0];
            random.nextBytes(payload);
            int stream = kind <= Frame.CREDIT ? random.nextInt() : 0;
            long word = kind == Frame.MESSAGE ? 0 : random.nextLong();
            sent.add(describe(kind, stream, word, payload));
            all.writeBytes(bytesOf(kind, stream, word, payload));
        }
        return all.toByteArray();
    }

    private byte[] bytesOf(int kind, int stream, long word, byte[] payload) {
        Frame frame = pool.take(payload.length);
        frame.setPayload(payload);
        byte[] bytes = new byte[frame.toSend(kind, stream, word).buffer.remaining()];
        frame.buffer.get(bytes);
        pool.release(frame);
        return bytes;
    }

    private static String describe(int kind, int stream, long word, byte[] payload) {
        return List.of(kind, stream, word, payload.length, Arrays.hashCode(payload))
                .toString();
    }
}
