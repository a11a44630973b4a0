package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.ParsedOptions;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallMode;
import dev.collectives.app.timing.ElementType;
import dev.collectives.app.timing.Measurement;
import dev.collectives.app.timing.TimedOperation;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

@Component
final class BenchCommand {
    /** The options that {@code --kinds} and the other programs of their own would ignore. */
    private static final List<String> CASE_OPTIONS =
            List.of("op", "bytes", "memory", "type", "form", "format", "plot", "json");

    private final WorldConnector connector;

    BenchCommand(WorldConnector connector) {
        this.connector = connector;
    }

    @Command(
            name = "bench",
            description = "Times collective calls",
            help = "bench" + WorldTarget.USAGE
                    + " [--op a,b|all] [--bytes a,b] [--memory heap|native|shared|device] [--type double|float|long]"
                    + " [--form blocking|async|persistent|hazelcast] [--format table|plain|csv|json] [--json] [--plot F.svg] [--no-vectors]"
                    + " [--kinds a,b|all] [--cold] [--compressed] [--check-device]")
    public void bench(
            @Option(description = WorldTarget.RANKS) @Nullable Integer ranks,
            @Option(description = WorldTarget.MEMBERS) @Nullable String members,
            @Option(
                            description = "Operations, such as allreduce or pingpong, or all collectives",
                            defaultValue = "allreduce")
                    String[] op,
            @Option(
                            description = "One rank's contribution, or its block for each peer",
                            defaultValue = "8,1KB,64KB,1MB,16MB")
                    DataSize[] bytes,
            @Option(description = "Where the buffers are: heap, native, shared or device", defaultValue = "heap")
                    BufferLocation memory,
            @Option(description = "double, float or long", defaultValue = "double") ElementType type,
            @Option(
                            description = "blocking, async or persistent; or hazelcast, for an allreduce on its queues",
                            defaultValue = "blocking")
                    CallMode form,
            @Option(description = "table, plain, csv or json", defaultValue = "table") OutputFormat format,
            @Option(description = "Also draws the medians into this SVG file") @Nullable String plot,
            @Option(description = "The same as --format json") boolean json,
            @Option(longName = "no-vectors", description = "Starts the ranks without the Vector API module")
                    boolean noVectors,
            @Option(
                            description =
                                    "Instead compares an allreduce of these types, operators or views with one of doubles")
                    String @Nullable [] kinds,
            @Option(description = "Instead compares a new JVM's first 100 allreduces of 1 MiB with a warm one")
                    boolean cold,
            @Option(
                            description =
                                    "Instead compares the time and the error of compressed allreduces of 4 MiB with a plain one")
                    boolean compressed,
            @Option(
                            longName = "check-device",
                            description = "Instead checks the results of every operation on GPU memory")
                    boolean checkDevice,
            CommandContext context)
            throws InterruptedException {
        WorldTarget target = new WorldTarget(ranks, members);
        boolean isRunning = connector.isRunning(target);
        if (isRunning && (noVectors || form == CallMode.HAZELCAST)) {
            throw CommandException.wrongUsage("--no-vectors and --form hazelcast need ranks of their own");
        }
        JvmProfile jvm = noVectors ? JvmProfile.WITHOUT_VECTORS : JvmProfile.PEAK_SPEED;
        int size = requireNonNullElse(ranks, WorldConnector.DEFAULT_RANKS);
        long comparisons = Stream.of(kinds != null, cold, compressed, checkDevice)
                .filter(Boolean::booleanValue)
                .count();
        if (comparisons > 0) {
            if (isRunning || comparisons > 1 || CASE_OPTIONS.stream().anyMatch(new ParsedOptions(context)::isGiven)) {
                throw CommandException.wrongUsage(
                        "--kinds, --cold, --compressed and --check-device need ranks of their own, and take no other option but --ranks and --no-vectors");
            }
            if (checkDevice) {
                RankLauncher.run(DeviceCheckRank.class, size, jvm, _ -> DeviceCheckRank.TASK);
            } else if (compressed) {
                RankLauncher.run(CompressedRank.class, size, jvm, _ -> CompressedRank.TASK);
            } else if (kinds == null) {
                RankLauncher.run(ColdRank.class, size, jvm, _ -> ColdRank.TASK);
            } else {
                KindsRank.Task chosen = new KindsRank.Task(List.of(kinds));
                chosen.requireKnown();
                RankLauncher.run(KindsRank.class, size, jvm, _ -> chosen);
            }
            return;
        }
        List<TimedOperation> operations = Stream.of(op)
                .flatMap(name -> name.equalsIgnoreCase("all")
                        ? Stream.of(TimedOperation.values()).filter(TimedOperation::isCollective)
                        : Stream.of(TimedOperation.named(name)))
                .toList();
        if (form == CallMode.HAZELCAST
                && !(operations.equals(List.of(TimedOperation.ALL_REDUCE))
                        && memory == BufferLocation.HEAP
                        && type == ElementType.DOUBLE)) {
            throw CommandException.wrongUsage("--form hazelcast has only an allreduce of doubles on the heap");
        }
        if (form != CallMode.BLOCKING && !operations.stream().allMatch(TimedOperation::isCollective)) {
            throw CommandException.wrongUsage("--form is only for collectives");
        }

        String chart = plot == null ? null : requireWritable(plot);
        IntFunction<BenchRank.Task> task = worldSize -> {
            List<BenchmarkCase> cases = BenchmarkCases.of(
                    operations, Stream.of(bytes).map(DataSize::toBytes).toList(), worldSize, type, form);
            BenchmarkCases.requireUsable(cases, memory);
            return new BenchRank.Task(cases, memory, json ? OutputFormat.JSON : format, chart);
        };
        if (isRunning) {
            connector.withConsole(target, 0, console -> runAsJob(console, task, context.outputWriter()));
            return;
        }
        BenchRank.Task own = task.apply(size);
        RankLauncher.run(BenchRank.class, size, jvm, _ -> own);
    }

    private static List<Measurement> runAsJob(
            ConsoleClient console, IntFunction<BenchRank.Task> taskForSize, PrintWriter out) {
        int size = Math.max(1, console.status().size());
        BenchRank.Task task = taskForSize.apply(size);
        List<Measurement> measurements =
                List.of(console.send(ConsoleRequest.job(BenchJob.NAME, new BenchJob.Cases(task.cases(), task.memory())))
                        .as(Measurement[].class));
        task.format().begin(out);
        measurements.forEach(measurement -> task.format().add(measurement, out));
        task.format().end(measurements, out);
        if (task.plot() != null) {
            BenchRank.plot(task, size, measurements);
        }
        return measurements;
    }

    /** Checks the chart's path before the benchmark starts, so that a bad path wastes no measurements. */
    private static String requireWritable(String name) {
        Path file = Path.of(name).toAbsolutePath();
        if (!name.toLowerCase(Locale.ROOT).endsWith(".svg")) {
            throw CommandException.wrongUsage("--plot must name an .svg file, but is " + name);
        }
        if (Files.isDirectory(file)
                || !Files.isWritable(Files.exists(file) ? file : requireNonNull(file.getParent()))) {
            throw CommandException.failure("cannot write " + file);
        }
        return file.toString();
    }
}
