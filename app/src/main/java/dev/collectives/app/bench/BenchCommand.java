package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.rank.Ranks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

@Component
final class BenchCommand {
    private static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    @Command(
            name = "bench",
            description = "Times collective calls on this host",
            help =
                    "bench [--ranks 2] [--op a,b|all] [--bytes a,b] [--memory heap|native|shared] [--type double|float|long]"
                            + " [--form blocking|async|persistent|hazelcast] [--format table|plain|csv|json] [--plot F.svg]")
    public void bench(
            @Option(description = "How many processes", defaultValue = "2") int ranks,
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
            @Option(description = "Also draws the medians into this SVG file") @Nullable String plot)
            throws InterruptedException {
        LocalWorld.checkSize(ranks);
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
        String chart = plot == null ? null : writable(plot);
        Ranks.run(BenchRank.class, ranks, _ -> new BenchRank.Task(cases, memory, format, chart));
    }

    private static void check(long bytes, long most) {
        CommandException.requireRange("--bytes", bytes, 0, most);
        if (bytes % Double.BYTES != 0) {
            throw CommandException.wrongUsage("--bytes must be a multiple of 8, the size of a double, but is " + bytes);
        }
    }

    /** Found out now, and not after the measuring. */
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
