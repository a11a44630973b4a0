package dev.collectives.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UcxQuirksTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # first, second, socket, loopback, tcp, refusal
            1.13.1,  1.22.0, false,  true,     false,
            1.13.1,  1.22.0, false,  false,    true,
            1.13.1,  1.19.1, false,  true,     true,
            1.13.1,  1.13.1, true,   false,    true,
            1.20.1,  1.20.1, true,   true,     false,
            1.22.0,  2.0.0,  true,   true,     true,
            1.13.1,  1.14.1, true,   false,    false, by socket
            1.18.1,  1.22.0, false,  true,     true,  over TCP on loopback
            1.18.1,  1.22.0, true,   true,     false, over TCP on loopback
            1.20.1,  1.20.1, false,  true,     true,  over TCP on loopback
            """)
    void onlyWhatIsKnownToFailIsRefused(
            String first, String second, boolean socket, boolean loopback, boolean tcp, String refusal) {
        Optional<String> conflict = UcxQuirks.conflict(
                new UcxQuirks.PeerSetup(first, socket, loopback, tcp),
                new UcxQuirks.PeerSetup(second, socket, loopback, false),
                UcxQuirks.IpcNamespace.HOST);

        if (refusal == null) {
            assertThat(conflict).isEmpty();
        } else {
            assertThat(conflict.orElseThrow()).contains(first, second, refusal);
        }
    }
}
