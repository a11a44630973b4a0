package dev.collectives.app.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchCommandTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "demo --ranks 2 -- true",
                "launch -- true",
                "launch --ranks 2 --",
                "launch --ranks 2 -- ",
                "launch --ranks two -- true",
                "launch --ranks 99999999999 -- true",
                "launch --ranks 2 --help -- true",
                "launch --ranks 2 --ranks 3 -- true"
            })
    void leavesHelpAndMistakesToTheParser(String line) {
        assertThat(LaunchCommand.runWithoutSpring(List.of(line.split(" ", -1)))).isEmpty();
    }
}
