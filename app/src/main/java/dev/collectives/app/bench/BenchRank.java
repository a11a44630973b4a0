package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallTimer;
import dev.collectives.app.timing.JitWarmUp;
import dev.collectives.app.timing.Measurement;
import dev.collectives.internal.tooling.DeviceBuffer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank of the benchmark. Rank 0 reports. */
final class BenchRank implements RankProgram<BenchRank.Task> {
    record Task(
            List<BenchmarkCase> cases,
            BufferLocation memory,
            OutputFormat format,
            @Nullable String plot) {}

    private final CollectiveTemplate world;

    BenchRank(CollectiveTemplate world) {
        this.world = world;
    }

    @Override
    public void run(Task task, PrintWriter out) throws InterruptedException {
        PrintWriter report = world.rank() == 0 ? out : new PrintWriter(Writer.nullWriter());
        task.format().begin(report);
        List<Measurement> measurements =
                measure(task.cases, task.memory, measurement -> task.format().add(measurement, report));
        task.format().end(measurements, report);
        if (task.plot != null && world.rank() == 0) {
            plot(task, world.size(), measurements);
        }
    }

    List<Measurement> measure(List<BenchmarkCase> cases, BufferLocation memory, Consumer<Measurement> listener)
            throws InterruptedException {
        if (memory == BufferLocation.DEVICE) {
            // Failing during the join would bury the reason under the join's own error.
            world.barrier();
            DeviceBuffer.requireGpu();
        }
        progress("Warming up");
        JitWarmUp warmUp = new JitWarmUp(world);
        warmUp.runMixedCalls(
                cases.stream().map(BenchmarkCase::operation).distinct().toList());
        List<Measurement> measurements = new ArrayList<>();
        int begun = 0;
        for (BenchmarkCase next : cases) {
            progress("%s of %s: %s, %s bytes"
                    .formatted(++begun, cases.size(), next.operation().label(), next.bytes()));
            boolean comparesCopies =
                    memory == BufferLocation.DEVICE && next.operation().isCollective();
            for (boolean copies : comparesCopies ? List.of(false, true) : List.of(false)) {
                try (CallTimer timer = new CallTimer(world, next, memory, copies)) {
                    warmUp.untilCompiled(() -> timer.run(next.rounds() / 10));
                    measurements.add(warmUp.withoutCompiling(timer::measure));
                }
                listener.accept(measurements.getLast());
            }
        }
        return measurements;
    }

    private void progress(String step) {
        if (world.rank() == 0) {
            System.err.println(step);
        }
    }

    static void plot(Task task, int ranks, List<Measurement> measurements) {
        Path file = Path.of(requireNonNull(task.plot));
        BenchmarkCase any = task.cases.getFirst();
        String title = "%s ranks, %s memory, %s, %s"
                .formatted(ranks, task.memory, any.element(), any.form())
                .toLowerCase(Locale.ROOT);
        try {
            Files.writeString(file, SvgChart.of(title, measurements));
        } catch (IOException e) {
            throw CommandException.failure("cannot write " + file + ": " + e);
        }
    }
}
