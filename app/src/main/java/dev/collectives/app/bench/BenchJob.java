package dev.collectives.app.bench;

import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveTemplate;
import dev.collectives.app.console.Reply;
import dev.collectives.app.timing.Case;
import dev.collectives.app.timing.Memory;
import java.util.List;

/** Times benchmark cases on a running world. Every rank returns the same figures. */
public final class BenchJob implements CollectiveJob<BenchJob.Cases, Reply> {
    public static final String NAME = "bench";

    /** The job's argument, which travels as JSON. */
    public record Cases(List<Case> cases, Memory memory) {}

    @Override
    public Reply run(CollectiveTemplate world, Cases wanted) throws InterruptedException {
        return Reply.json(new BenchRank(world).measure(wanted.cases, wanted.memory, _ -> {}));
    }
}
