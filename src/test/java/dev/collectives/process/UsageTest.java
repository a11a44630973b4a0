package dev.collectives.process;

import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.Run.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
    @ParameterizedTest
    @CsvSource({
        "dmeo, Did you mean demo?",
        "demo --ranks -1, --ranks must be from 1",
        "demo --clusters 0, --clusters must be at least 1",
        "demo --clusters 10001, Lower --clusters",
        "bench --bytes 12, multiple of 8",
        "allreduce --op summ --values 1;2, Did you mean sum?",
        "allreduce --values 1;x, which is no double",
        "allreduce --op band --values 1.5;2, not defined on double",
        "scatter --ranks 3 --values 1, does not divide",
        "status --member x, Did you mean --members?",
        "status --members a:b, needs host:port",
        "protocols --bytes lots, needs a size",
        "node 8080, Give a property like",
        "launch --ranks 2 --, needs a command",
    })
    void aMistakeGetsOneLineAndStatusTwo(String line, String message) throws Exception {
        Result result = Run.toEnd(collectives(line.split(" ")));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(message).hasLineCount(1);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void helpListsEveryCommand() throws Exception {
        Result result = Run.toEnd(collectives("--help")).succeeded();
        assertThat(result.out()).containsSubsequence("bench", "demo", "help", "install", "launch", "plan", "test");
        assertThat(result.err()).isEmpty();
    }
}
