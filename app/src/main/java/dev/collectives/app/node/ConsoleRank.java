package dev.collectives.app.node;

import dev.collectives.app.console.ConsoleBeans;
import dev.collectives.app.rank.RankProgram;
import java.io.PrintWriter;
import java.time.Duration;
import org.springframework.context.annotation.Import;

/** A rank of a world that a command has started. It serves console requests until that command stops it or ends. */
@Import({ConsoleBeans.class, NodeJobs.class})
public final class ConsoleRank implements RankProgram<String> {
    @Override
    public void run(String task, PrintWriter out) throws InterruptedException {
        ProcessHandle command = ProcessHandle.current().parent().orElseThrow();
        while (command.isAlive()) {
            Thread.sleep(Duration.ofSeconds(1));
        }
    }
}
