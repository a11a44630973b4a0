package dev.collectives.app.demo;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.csv.CsvException;
import dev.collectives.app.csv.CsvOptions;
import dev.collectives.app.csv.CsvReader;
import dev.collectives.app.csv.DecimalMark;
import dev.collectives.app.csv.NumericTable;
import dev.collectives.app.csv.Separator;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class DemoCommand {
    /** Below this work per iteration (rows times columns times clusters), start-up matters more than peak speed. */
    private static final long QUICK_START_MAX_WORK = 20_000_000;

    @Command(
            name = "demo",
            description = "Runs k-means across several processes. Also try demo spark and demo djl",
            help = "demo [--ranks 4] [--clusters K] [--json] [--input FILE [--columns a,b] [--separator S]"
                    + " [--decimal point|comma] [--header yes|no]]")
    public void demo(
            @Option(description = "How many processes", defaultValue = "4") int ranks,
            @Option(description = "A CSV file, or - for standard input. Without it, data is generated") @Nullable
                    Path input,
            @Option(description = "How many clusters", defaultValue = "8") int clusters,
            @Option(description = "The columns to use: names, numbers from 1, or ranges such as 2-5")
                    String @Nullable [] columns,
            @Option(description = "What parts the file's cells: tab, semicolon, comma, space or none") @Nullable
                    Separator separator,
            @Option(description = "Whether the file's first row names the columns, where it could be data")
                    CsvOptions.@Nullable Header header,
            @Option(description = "The file's decimal mark, where its numbers do not show it") @Nullable
                    DecimalMark decimal,
            @Option(description = "Prints the result as JSON") boolean json)
            throws InterruptedException {
        RankProcesses.checkSize(ranks);
        if (clusters < 1) {
            throw CommandException.wrongUsage("--clusters must be at least 1, but is " + clusters);
        }
        CsvOptions options = new CsvOptions(separator, decimal, header, columns == null ? List.of() : List.of(columns));
        if (input == null && !options.equals(CsvOptions.DETECT)) {
            throw CommandException.wrongUsage("--columns, --separator, --decimal and --header need --input");
        }
        // Read once, and before any rank starts: the input may be a pipe, and a broken file must leave nobody waiting.
        List<double[]> rows = input == null ? SampleData.generate() : read(input, options);
        if (clusters > rows.size()) {
            throw CommandException.wrongUsage("%s clusters need as many rows, but there are %s. Lower --clusters"
                    .formatted(clusters, rows.size()));
        }
        int width = rows.getFirst().length;
        System.err.println(
                "k-means: rows %s, columns %s, clusters %s, ranks %s".formatted(rows.size(), width, clusters, ranks));
        RankLauncher.run(
                DemoRank.class,
                ranks,
                (long) rows.size() * width * clusters < QUICK_START_MAX_WORK
                        ? JvmProfile.QUICK_START
                        : JvmProfile.PEAK_SPEED,
                rank -> new DemoRank.Task(
                        share(rows, rank, ranks), width, clusters, rows.subList(0, rank == 0 ? clusters : 0), json));
    }

    private static List<double[]> share(List<double[]> rows, int rank, int ranks) {
        long count = rows.size();
        return rows.subList((int) (count * rank / ranks), (int) (count * (rank + 1) / ranks));
    }

    private static List<double[]> read(Path input, CsvOptions options) {
        boolean piped = input.toString().equals("-");
        String name = piped ? "standard input" : input.toString();
        try {
            NumericTable table = CsvReader.read(piped ? System.in.readAllBytes() : Files.readAllBytes(input), options);
            table.notices().forEach(notice -> System.err.println(name + ": " + notice));
            return table.rows();
        } catch (NoSuchFileException e) {
            throw CommandException.failure(name + ": no such file");
        } catch (AccessDeniedException e) {
            throw CommandException.failure(name + ": permission denied");
        } catch (IOException | CsvException e) {
            throw CommandException.failure(name + ": " + e.getMessage());
        } catch (OutOfMemoryError e) {
            throw CommandException.failure(name + ": too large to hold in memory");
        }
    }
}
