package dev.collectives.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.app.cli.CommandRunner;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

class UsageTest {
    @AutoClose
    private static final AnnotationConfigApplicationContext CONTEXT =
            new AnnotationConfigApplicationContext(CollectivesApplication.class);

    @ParameterizedTest
    @CsvSource({
        "dmeo, Did you mean demo?",
        "demo --ranks -1, --ranks must be from 1",
        "demo --clusters 0, --clusters must be at least 1",
        "demo --clusters 10001, Lower --clusters",
        "demo --columns x, need --input",
        "demo --separator spaces, Did you mean space?",
        "bench --bytes 12, multiple of 8",
        "bench --kinds all --bytes 8, no other option",
        "bench --cold --kinds all, no other option",
        "bench --kinds doubel, has no",
        "allreduce --op summ --values 1;2, Did you mean sum?",
        "allreduce --values 1;x, which is no double",
        "allreduce --op band --values 1.5;2, not defined on double",
        "scatter --ranks 3 --values 1, does not divide",
        "status --member x, Did you mean --members?",
        "status --members a:b, needs host:port",
        "protocols --bytes lots, needs a size",
        "protocols --op reduce, need --bytes",
        "tune --join --ranks 2, but not both",
        "tune --check --members a --output b, does not apply",
        "node 8080, Give a property like",
        "launch --ranks 2 --, needs a command",
    })
    void aMistakeGetsOneLineAndStatusTwo(String line, String message) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();

        int status = CONTEXT.getBean(CommandRunner.class)
                .run(List.of(line.split(" ", -1)), new PrintWriter(out), new PrintWriter(err));

        assertThat(status).isEqualTo(2);
        assertThat(err.toString()).contains(message).hasLineCount(1);
        assertThat(out.toString()).isEmpty();
    }
}
