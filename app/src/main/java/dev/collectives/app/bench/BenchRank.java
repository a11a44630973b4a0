package dev.collectives.app.bench;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One rank of the benchmark. Rank 0 reports. */
final class BenchRank implements RankProgram<BenchRank.Task> {
    record Task(
            List<Case> cases,
            Memory memory,
            Format format,
            @Nullable String plot) {}

    private final CollectiveTemplate world;

    BenchRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        PrintWriter report = world.rank() == 0 ? out : new PrintWriter(Writer.nullWriter());
        progress("Warming up");
        WarmUp warmUp = new WarmUp(world);
        warmUp.mix(task.cases().stream().map(Case::operation).distinct().toList());
        task.format().begin(report);
        List<Measurement> measurements = new ArrayList<>();
        for (Case next : task.cases()) {
            progress("%s of %s: %s, %s bytes"
                    .formatted(
                            measurements.size() + 1,
                            task.cases().size(),
                            next.operation().label(),
                            next.bytes()));
            try (Trial trial = new Trial(world, next, task.memory())) {
                warmUp.untilCompiled(() -> trial.run(next.rounds() / 10));
                measurements.add(warmUp.withoutCompiling(trial::measure));
            }
            task.format().add(measurements.getLast(), report);
        }
        task.format().end(measurements, report);
        if (task.plot != null && world.rank() == 0) {
            plot(task, measurements, Path.of(task.plot));
        }
    }

    private void progress(String step) {
        if (world.rank() == 0) {
            System.err.println(step);
        }
    }

    private void plot(Task task, List<Measurement> measurements, Path file) {
        Case any = task.cases.getFirst();
        String title = "%s ranks, %s memory, %s, %s"
                .formatted(world.size(), task.memory, any.element(), any.form())
                .toLowerCase(Locale.ROOT);
        try {
            Files.writeString(file, Chart.of(title, measurements));
        } catch (IOException e) {
            throw CommandException.failure("cannot write " + file + ": " + e);
        }
    }
}
