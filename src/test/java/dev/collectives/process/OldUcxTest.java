package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.SignalProbe;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Up to 1.19, UCX installs signal handlers as it loads, and they kill a JVM that hits a null check meanwhile. */
@Tag("slow")
class OldUcxTest {
    @Test
    void theJvmLivesThoughOtherThreadsThrowWhileUcxLoads() throws Exception {
        for (int repetition = 0; repetition < (Soak.ENABLED ? 3 : 1); repetition++) {
            loadWhileThrowing();
        }
    }

    private static void loadWhileThrowing() throws Exception {
        String property = Supported.ucxHome("1.18.1");
        String home = property.substring(property.indexOf('=') + 1);

        String out = Run.toEnd(Commands.launch(2, SignalProbe.class, "--" + property))
                .succeeded()
                .out();

        assertThat(out.lines().filter(line -> line.matches("\\[\\d] sum 3, caught [1-9]\\d*")))
                .hasSize(2);
        assertThat(out.lines().filter(line -> line.contains("] loaded ")))
                .hasSize(2)
                .allMatch(line -> line.contains(home));
    }
}
