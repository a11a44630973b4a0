package dev.collectives.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.MpiEarlyExitProbe;
import dev.collectives.process.probe.MpiProbe;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MpiProgramTest {
    @Test
    void itRunsOnTheCoreAlone() throws Exception {
        ProcessBuilder rank = Commands.onClassPath(
                Commands.probe(MpiProbe.class),
                all -> Stream.of(all.split(":", -1))
                        .filter(entry ->
                                !entry.matches(".*/(collectives-starter|springframework|hazelcast|jackson|logback)/.*"))
                        .collect(joining(":")));
        String[] command = Commands.with(rank, "1000").command().toArray(String[]::new);

        assertThat(Run.toEnd(Commands.launch(2, command)).succeeded().out().lines())
                .containsExactlyInAnyOrder("[0] pi 3.141593 on 2 ranks", "[1] pi 3.141593 on 2 ranks");
    }

    @Test
    @Tag("slow")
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
