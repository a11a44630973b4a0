package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.collectives.process.probe.SignalProbe;
import java.nio.file.Path;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;

/** Up to 1.19, UCX installs signal handlers as it loads, and they kill a JVM that hits a null check meanwhile. */
@Tag("slow")
class OldUcxTest {
    @RepeatedTest(3)
    void theJvmLivesThoughOtherThreadsThrowWhileUcxLoads() throws Exception {
        String prefix = System.getProperty("ucx.old.prefix", "");
        assumeFalse(prefix.isEmpty(), "./collectives test --all provides UCX 1.18.1");
        String home = Path.of(prefix).toRealPath().toString();

        String out = Run.toEnd(Commands.launch(2, SignalProbe.class, "--collectives.ucx.home=" + home))
                .succeeded()
                .out();

        assertThat(out.lines().filter(line -> line.matches("\\[\\d] sum 3, caught [1-9]\\d*")))
                .hasSize(2);
        assertThat(out.lines().filter(line -> line.contains("] loaded ")))
                .hasSize(2)
                .allMatch(line -> line.contains(home));
    }
}
