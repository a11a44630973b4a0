package dev.collectives.internal.link.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class HelloTest {
    private static final Hello HELLO = new Hello(new UUID(1, 2), new UUID(3, 4), "");
    private static final Secret SECRET = Secret.of("sesame");

    @Test
    void itHasTheDocumentedBytes() {
        assertThat(HexFormat.of().formatHex(HELLO.encode(Secret.NONE).array()))
                .isEqualTo("01" + "636f6c6c656374" + "0000002c" + "00000000" + "00000024"
                        + "00000000000000010000000000000002" + "00000000000000030000000000000004" + "00000000");
    }

    @Test
    void anotherVersionOrSecretIsNamed() {
        assertThat(decode(HELLO.encode(SECRET))).isEqualTo(HELLO);
        assertThatThrownBy(() -> decode(HELLO.encode(SECRET).put(0, (byte) 2)))
                .hasMessage("it speaks version 2 of the socket link, and this rank version 1");
        assertThatThrownBy(() -> decode(HELLO.encode(Secret.NONE))).hasMessageContaining("secret");
    }

    @Test
    void noChangedByteGoesUnnoticed() {
        SplittableRandom random = new SplittableRandom(Long.getLong("tests.seed", 1));
        for (int at = 0; at < HELLO.encode(SECRET).limit(); at++) {
            ByteBuffer bytes = HELLO.encode(SECRET);
            // A greater length would only wait for more.
            bytes.put(at, (byte) (at == 10 || at == 11 ? bytes.get(at) - 1 : bytes.get(at) ^ random.nextInt(1, 256)));
            assertThatThrownBy(() -> decode(bytes)).as("byte %d", at).isInstanceOf(WireException.class);
        }
    }

    private static Hello decode(ByteBuffer bytes) {
        byte[] sealed = new byte[Hello.sealedBytes(bytes)];
        bytes.get(Hello.PREFIX_BYTES, sealed);
        return Hello.decode(sealed, SECRET);
    }
}
