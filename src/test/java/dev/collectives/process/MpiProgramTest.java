package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.MpiProbe;
import org.junit.jupiter.api.Test;

class MpiProgramTest {
    @Test
    void itRunsUnderTheLauncherAndExits() throws Exception {
        assertThat(Run.toEnd(Commands.launch(2, MpiProbe.class, "1000"))
                        .succeeded()
                        .out()
                        .lines())
                .containsExactlyInAnyOrder("[0] pi 3.141593 on 2 ranks", "[1] pi 3.141593 on 2 ranks");
    }
}
