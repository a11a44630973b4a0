package dev.collectives.app.node;

import dev.collectives.app.console.ConsoleBeans;
import dev.collectives.app.rank.RankProgram;
import java.io.PrintWriter;
import java.util.concurrent.CountDownLatch;
import org.springframework.context.annotation.Import;

/** A rank of a world that a command has started. It serves console requests until that command stops it. */
@Import({ConsoleBeans.class, NodeJobs.class})
public final class ConsoleRank implements RankProgram<String> {
    @Override
    public void run(String task, PrintWriter out) throws InterruptedException {
        new CountDownLatch(1).await();
    }
}
