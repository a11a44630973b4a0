package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.rank.RankProgram;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** One rank of the benchmark. Rank 0 reports. */
final class BenchRank implements RankProgram<BenchRank.Task> {
    record Task(List<Case> cases, Memory memory, Format format) {}

    private final CollectiveTemplate world;

    BenchRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        PrintWriter report = world.rank() == 0 ? out : new PrintWriter(Writer.nullWriter());
        WarmUp warmUp = new WarmUp(world);
        warmUp.mix(task.cases().stream().map(Case::operation).distinct().toList());
        task.format().begin(report);
        List<Measurement> measurements = new ArrayList<>();
        for (Case next : task.cases()) {
            try (Trial trial = new Trial(world, next, task.memory())) {
                warmUp.untilCompiled(() -> trial.run(next.rounds() / 10));
                measurements.add(trial.measure());
            }
            task.format().add(measurements.getLast(), report);
        }
        task.format().end(measurements, report);
    }
}
