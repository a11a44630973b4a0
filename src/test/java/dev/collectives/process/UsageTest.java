package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.Run.Result;
import org.junit.jupiter.api.Test;

class UsageTest {
    @Test
    void aMistakeGetsOneLineAndStatusTwo() throws Exception {
        Result result = Run.toEnd(collectives("dmeo"));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("Did you mean demo?").hasLineCount(1);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void helpListsEveryCommand() throws Exception {
        Result result = Run.toEnd(collectives("--help")).succeeded();
        assertThat(result.out())
                .containsSubsequence("bench", "bundle", "demo", "help", "install", "launch", "plan", "test");
        assertThat(result.err()).isEmpty();
    }
}
