package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import dev.collectives.app.timing.BenchmarkCase;
import dev.collectives.app.timing.BufferLocation;
import dev.collectives.app.timing.CallMode;
import dev.collectives.app.timing.DataKind;
import dev.collectives.app.timing.ElementType;
import dev.collectives.app.timing.Measurement;
import dev.collectives.app.timing.TimedOperation;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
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
    private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private final WorldConnector connector;

    BenchCommand(WorldConnector connector) {
        this.connector = connector;
    }

    @Command(
            name = "bench",
            description = "Times collective calls",
            help = "bench" + WorldTarget.USAGE
                    + " [--op a,b|all] [--bytes a,b] [--memory heap|native|shared] [--type double|float|long]"
                    + " [--form blocking|async|persistent|hazelcast] [--format table|plain|csv|json] [--json] [--plot F.svg] [--no-vectors]"
                    + " [--kinds a,b|all]")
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
            @Option(description = "Where the buffers are: heap, native or shared", defaultValue = "heap")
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
            CommandContext context)
            throws InterruptedException {
        WorldTarget target = new WorldTarget(ranks, members);
        boolean isRunning = connector.isRunning(target);
        if (isRunning && (noVectors || form == CallMode.HAZELCAST)) {
            throw CommandException.wrongUsage("--no-vectors and --form hazelcast need ranks of their own");
        }
        JvmProfile jvm = noVectors ? JvmProfile.WITHOUT_VECTORS : JvmProfile.PEAK_SPEED;
        if (kinds != null) {
            if (isRunning || json || plot != null) {
                throw CommandException.wrongUsage("--kinds needs ranks of its own, and prints only a table");
            }
            compareKinds(List.of(kinds), requireNonNullElse(ranks, WorldConnector.DEFAULT_RANKS), jvm);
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
        if (memory == BufferLocation.NATIVE
                && (form != CallMode.BLOCKING || operations.stream().anyMatch(TimedOperation::isAsync))) {
            throw CommandException.wrongUsage("--memory native is confined, so only blocking calls can use it");
        }
        String chart = plot == null ? null : requireWritable(plot);
        IntFunction<BenchRank.Task> task = size -> new BenchRank.Task(
                cases(operations, bytes, size, type, form), memory, json ? OutputFormat.JSON : format, chart);
        if (isRunning) {
            connector.withConsole(target, 0, console -> runAsJob(console, task, context.outputWriter()));
            return;
        }
        int size = requireNonNullElse(ranks, WorldConnector.DEFAULT_RANKS);
        BenchRank.Task own = task.apply(size);
        RankLauncher.run(BenchRank.class, size, jvm, _ -> own);
    }

    private static void compareKinds(List<String> names, int ranks, JvmProfile jvm) throws InterruptedException {
        for (String name : names) {
            if (DataKind.all().stream().noneMatch(kind -> KindsRank.Task.matches(kind, name))) {
                throw CommandException.wrongUsage("--kinds has no '" + name
                        + "'. Try all, or a type, an operator or a view, such as float16, avg or concat");
            }
        }
        RankLauncher.run(KindsRank.class, ranks, jvm, _ -> new KindsRank.Task(names));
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

    private static List<BenchmarkCase> cases(
            List<TimedOperation> operations, DataSize[] bytes, int ranks, ElementType type, CallMode form) {
        List<BenchmarkCase> cases = new ArrayList<>();
        for (TimedOperation operation : operations) {
            long max = MAX_ARRAY_LENGTH
                    / Math.max(operation.inputBlocks(ranks), operation.outputBlocks(ranks))
                    * type.type.byteSize();
            for (DataSize size : operation == TimedOperation.BARRIER ? new DataSize[] {DataSize.ofBytes(0)} : bytes) {
                checkSize(size.toBytes(), max);
                cases.add(new BenchmarkCase(operation, size.toBytes(), type, form));
            }
        }
        return cases;
    }

    private static void checkSize(long bytes, long max) {
        CommandException.requireRange("--bytes", bytes, 0, max);
        if (bytes % Double.BYTES != 0) {
            throw CommandException.wrongUsage("--bytes must be a multiple of 8, the size of a double, but is " + bytes);
        }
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
