package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.connect.Target;
import dev.collectives.app.connect.Worlds;
import dev.collectives.app.console.Console;
import dev.collectives.app.console.Request;
import dev.collectives.app.process.LocalWorld;
import dev.collectives.app.rank.Jvm;
import dev.collectives.app.rank.Ranks;
import dev.collectives.app.timing.Case;
import dev.collectives.app.timing.Element;
import dev.collectives.app.timing.Form;
import dev.collectives.app.timing.Measurement;
import dev.collectives.app.timing.Memory;
import dev.collectives.app.timing.Operation;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
    private static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Worlds worlds;

    BenchCommand(Worlds worlds) {
        this.worlds = worlds;
    }

    @Command(
            name = "bench",
            description = "Times collective calls",
            help =
                    "bench" + Target.USAGE
                            + " [--op a,b|all] [--bytes a,b] [--memory heap|native|shared] [--type double|float|long]"
                            + " [--form blocking|async|persistent|hazelcast] [--format table|plain|csv|json] [--json] [--plot F.svg] [--no-vectors]")
    public void bench(
            @Option(description = Target.RANKS) @Nullable Integer ranks,
            @Option(description = Target.MEMBERS) @Nullable String members,
            @Option(description = "Operations, such as allreduce or reducescatter, or all", defaultValue = "allreduce")
                    String[] op,
            @Option(
                            description = "One rank's contribution, or its block for each peer",
                            defaultValue = "8,1KB,64KB,1MB,16MB")
                    DataSize[] bytes,
            @Option(description = "Where the buffers are: heap, native or shared", defaultValue = "heap") Memory memory,
            @Option(description = "double, float or long", defaultValue = "double") Element type,
            @Option(
                            description = "blocking, async or persistent; or hazelcast, for an allreduce on its queues",
                            defaultValue = "blocking")
                    Form form,
            @Option(description = "table, plain, csv or json", defaultValue = "table") Format format,
            @Option(description = "Also draws the medians into this SVG file") @Nullable String plot,
            @Option(description = "The same as --format json") boolean json,
            @Option(longName = "no-vectors", description = "Starts the ranks without the Vector API module")
                    boolean noVectors,
            CommandContext context)
            throws InterruptedException {
        Target target = new Target(ranks, members);
        boolean isLive = worlds.isLive(target);
        if (isLive && (noVectors || form == Form.HAZELCAST)) {
            throw CommandException.wrongUsage("--no-vectors and --form hazelcast need ranks of their own");
        }
        List<Operation> operations = Stream.of(op)
                .flatMap(name ->
                        name.equalsIgnoreCase("all") ? Stream.of(Operation.values()) : Stream.of(Operation.named(name)))
                .toList();
        if (form == Form.HAZELCAST
                && !(operations.equals(List.of(Operation.ALL_REDUCE))
                        && memory == Memory.HEAP
                        && type == Element.DOUBLE)) {
            throw CommandException.wrongUsage("--form hazelcast has only an allreduce of doubles on the heap");
        }
        if (memory == Memory.NATIVE && form != Form.BLOCKING) {
            throw CommandException.wrongUsage("--memory native is confined, so only blocking calls can use it");
        }
        String chart = plot == null ? null : writable(plot);
        IntFunction<BenchRank.Task> task = size -> new BenchRank.Task(
                cases(operations, bytes, size, type, form), memory, json ? Format.JSON : format, chart);
        if (isLive) {
            worlds.use(target, 0, console -> runAsJob(console, task, context.outputWriter()));
            return;
        }
        int size = requireNonNullElse(ranks, Worlds.USUAL_RANKS);
        BenchRank.Task own = task.apply(size);
        Ranks.run(
                BenchRank.class, new LocalWorld(size), noVectors ? Jvm.WITHOUT_VECTORS : Jvm.FAST, Map.of(), _ -> own);
    }

    private static List<Measurement> runAsJob(
            Console console, IntFunction<BenchRank.Task> taskForSize, PrintWriter out) {
        int size = Math.max(1, console.status().members().size());
        BenchRank.Task task = taskForSize.apply(size);
        List<Measurement> measurements =
                List.of(console.ask(Request.job(BenchJob.NAME, new BenchJob.Cases(task.cases(), task.memory())))
                        .as(Measurement[].class));
        task.format().begin(out);
        measurements.forEach(measurement -> task.format().add(measurement, out));
        task.format().end(measurements, out);
        if (task.plot() != null) {
            BenchRank.plot(task, size, measurements);
        }
        return measurements;
    }

    private static List<Case> cases(List<Operation> operations, DataSize[] bytes, int ranks, Element type, Form form) {
        List<Case> cases = new ArrayList<>();
        for (Operation operation : operations) {
            long most = LONGEST_ARRAY
                    / Math.max(operation.inputBlocks(ranks), operation.outputBlocks(ranks))
                    * type.type.byteSize();
            for (DataSize size : operation == Operation.BARRIER ? new DataSize[] {DataSize.ofBytes(0)} : bytes) {
                check(size.toBytes(), most);
                cases.add(new Case(operation, size.toBytes(), type, form));
            }
        }
        return cases;
    }

    private static void check(long bytes, long most) {
        CommandException.requireRange("--bytes", bytes, 0, most);
        if (bytes % Double.BYTES != 0) {
            throw CommandException.wrongUsage("--bytes must be a multiple of 8, the size of a double, but is " + bytes);
        }
    }

    /** Checks the chart's path before the benchmark starts, so that a bad path wastes no measurements. */
    private static String writable(String name) {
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
