package dev.collectives.internal.hazelcast.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class RegistrationTest {
    @Test
    void itsBytesStayAsTheyAreAndLaterFieldsAreSkipped() {
        MemberRecord member = Joiners.record(1);
        byte[] bytes = new Registration(member, 2, 3, 4, 5, true).encode();

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo("%08x".formatted(member.encode().length)
                        + HexFormat.of().formatHex(member.encode()) + "00000002" + "00000003" + "0000000000000004"
                        + "0000000000000005" + "01");
        assertThat(Registration.decode(Arrays.copyOf(bytes, bytes.length + 3)).encode())
                .isEqualTo(bytes);
    }
}
