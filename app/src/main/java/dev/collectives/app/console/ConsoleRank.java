package dev.collectives.app.console;

import dev.collectives.app.rank.RankProgram;
import java.io.PrintWriter;
import java.util.concurrent.CountDownLatch;
import org.springframework.context.annotation.Import;

/** A rank of a world that a command has started. It only answers, until that command ends it. */
@Import({ConsoleBeans.class, NodeJobs.class})
final class ConsoleRank implements RankProgram<String> {
    @Override
    public void run(String task, PrintWriter out) throws InterruptedException {
        new CountDownLatch(1).await();
    }
}
