package dev.collectives.app.bench;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.rank.Ranks;
import java.util.ArrayList;
import java.util.List;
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
            help = "bench [--ranks 2] [--op a,b] [--bytes a,b] [--memory heap|native|shared]"
                    + " [--format table|plain|csv|json]")
    public void bench(
            @Option(description = "How many processes", defaultValue = "2") int ranks,
            @Option(
                            description = "Of barrier, allreduce, broadcast, allgather and alltoall",
                            defaultValue = "allreduce")
                    Operation[] op,
            @Option(
                            description = "One rank's contribution; for alltoall, to each peer",
                            defaultValue = "8,1KB,64KB,1MB,16MB")
                    DataSize[] bytes,
            @Option(description = "Where the buffers are: heap, native or shared", defaultValue = "heap") Memory memory,
            @Option(description = "table, plain, csv or json", defaultValue = "table") Format format)
            throws InterruptedException {
        LocalWorld.checkSize(ranks);
        List<Case> cases = new ArrayList<>();
        for (Operation operation : op) {
            if (operation == Operation.BARRIER) {
                cases.add(new Case(operation, 0));
                continue;
            }
            for (DataSize size : bytes) {
                check(size.toBytes(), LONGEST_ARRAY / operation.outputBlocks(ranks) * Double.BYTES);
                cases.add(new Case(operation, size.toBytes()));
            }
        }
        Ranks.run(BenchRank.class, ranks, _ -> new BenchRank.Task(cases, memory, format));
    }

    private static void check(long bytes, long most) {
        CommandException.requireRange("--bytes", bytes, 0, most);
        if (bytes % Double.BYTES != 0) {
            throw CommandException.wrongUsage("--bytes must be a multiple of 8, the size of a double, but is " + bytes);
        }
    }
}
