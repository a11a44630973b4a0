package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.MpiEarlyExitProbe;
import dev.collectives.process.probe.MpiProbe;
import org.junit.jupiter.api.Tag;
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

    @Test
    @Tag("slow")
    void aRankThatEndsWithoutFinalizeFailsAReceiveFromAny() throws Exception {
        assertThat(Run.toEnd(Commands.launch(2, MpiEarlyExitProbe.class))
                        .succeeded()
                        .out())
                .contains("rank 1", "ended without MPI.Finalize");
    }
}
