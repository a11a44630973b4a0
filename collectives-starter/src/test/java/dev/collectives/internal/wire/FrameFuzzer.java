package dev.collectives.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Supplier;

/** Checks that any bytes are either rejected, or decode to a frame that encodes and decodes to itself. */
public final class FrameFuzzer {
    private static final Secret SECRET = Secret.of("secret");

    private FrameFuzzer() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        ControlFrame frame = unlessRefused(() -> ControlFrame.decode(bytes));
        if (frame != null) {
            assertThat(ControlFrame.decode(frame.encode()).encode()).isEqualTo(frame.encode());
        }
        Secret.Unsealed forged = unlessRefused(() -> SECRET.open(bytes));
        assertThat(forged == null || !forged.isAuthentic()).isTrue();
    }

    public static <T> T unlessRefused(Supplier<T> decode) {
        try {
            return decode.get();
        } catch (WireException refused) {
            return null;
        }
    }
}
