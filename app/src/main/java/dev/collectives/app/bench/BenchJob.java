package dev.collectives.app.bench;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import java.util.List;

/** Times benchmark cases on a running world. Every rank returns the same figures. */
public final class BenchJob implements CollectiveJob<BenchJob.Cases, ConsoleReply> {
    public static final String NAME = "bench";

    /** The job's argument, which travels as JSON. */
    public record Cases(List<BenchmarkCase> cases, BufferLocation memory) {}

    @Override
    public ConsoleReply run(CollectiveTemplate world, Cases wanted) throws InterruptedException {
        return ConsoleReply.json(new BenchRank(world).measure(wanted.cases, wanted.memory, _ -> {}));
    }
}
