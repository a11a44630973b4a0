package dev.collectives.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NativeEnvironmentTest {
    /** Returns the environment of a new process, which inherits it from the C library. */
    private static String inherited() throws Exception {
        Process env = new ProcessBuilder("env").start();
        return new String(env.getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void aChangeLeavesTheListThatAnotherThreadMayBeReading() throws Exception {
        NativeEnvironment.change(Set.of(), Map.of("BRIDGE_A", "1", "BRIDGE_AB", "x=y"));
        long list = NativeEnvironment.list();
        List<String> before =
                NativeEnvironment.entries(list).stream().map(Libc::string).toList();

        NativeEnvironment.change(Set.of("BRIDGE_A"), Map.of("BRIDGE_AB", "", "BRIDGE_C", "3"));

        assertThat(NativeEnvironment.entries(list))
                .map(Libc::string)
                .isEqualTo(before)
                .contains("BRIDGE_A=1", "BRIDGE_AB=x=y");
        assertThat(inherited().lines().filter(line -> line.startsWith("BRIDGE_")))
                .containsExactlyInAnyOrder("BRIDGE_AB=", "BRIDGE_C=3");
        assertThat(NativeEnvironment.get("BRIDGE_A")).isEmpty();
        assertThat(NativeEnvironment.get("PATH")).contains(System.getenv("PATH"));
    }
}
