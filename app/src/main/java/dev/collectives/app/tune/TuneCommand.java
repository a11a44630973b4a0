package dev.collectives.app.tune;

import static java.util.Objects.requireNonNull;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.app.process.RankProcesses;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankLauncher;
import dev.collectives.internal.tooling.starter.ProfileFiles;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

@Component
final class TuneCommand {
    /** A {@link TuneJob} on one world. */
    @FunctionalInterface
    private interface TuneRun {
        ConsoleReply reply() throws InterruptedException, IOException;
    }

    private final WorldConnector connector;

    TuneCommand(WorldConnector connector) {
        this.connector = connector;
    }

    @Command(
            name = "tune",
            description = "Measures costs, and writes a profile for collectives.profile",
            help =
                    "tune [--ranks 2,4 | --join | --members HOST:PORT] [--output collectives-profile.json] [--check] [--json]")
    public void tune(
            @Option(description = "The sizes of the worlds to measure on this host", defaultValue = "2,4")
                    Integer[] ranks,
            @Option(description = "Takes part as one rank in the world that the COLLECTIVES_* variables describe")
                    boolean join,
            @Option(
                            description = "The profile. What it holds of other worlds is kept",
                            defaultValue = "collectives-profile.json")
                    String output,
            @Option(description = "Writes nothing, and times the profile's choices against every algorithm")
                    boolean check,
            @Option(description = WorldTarget.MEMBERS) @Nullable String members,
            @Option(description = "Prints the profile's path, or the checked choices, as JSON") boolean json,
            CommandContext context)
            throws InterruptedException, IOException {
        WorldTarget target = new WorldTarget(null, members);
        boolean live = connector.isRunning(target);
        boolean sized = context.getOptionByLongName("ranks") != null;
        if (live && (join || sized)) {
            throw CommandException.wrongUsage("--ranks and --join do not apply to a world that runs already");
        }
        if (join && sized) {
            throw CommandException.wrongUsage("give --ranks or --join, but not both");
        }
        if (check && live && context.getOptionByLongName("output") != null) {
            throw CommandException.wrongUsage(
                    "a running world checks the profile that it started with, so --output does not apply");
        }
        Stream.of(ranks).forEach(size -> CommandException.requireRange("--ranks", size, 2, RankProcesses.MAX_RANKS));
        Path file = Path.of(output).toAbsolutePath();

        List<TuneRun> runs = live
                ? List.of(() -> connector.send(target, ConsoleRequest.job(TuneJob.NAME, check)))
                : join
                        ? List.of(() -> onNewRanks(RankProcesses.singleRankOfExternalWorld(), check, file))
                        : Stream.of(ranks)
                                .distinct()
                                .<TuneRun>map(size -> () -> onNewRanks(new RankProcesses(size), check, file))
                                .toList();
        PrintWriter out = context.outputWriter();
        if (check) {
            if (!live) {
                requireProfile(file);
            }
            printChoices(runs, json, out);
        } else {
            writeProfile(runs, join, file);
            out.println(
                    json ? ConsoleReply.json(Map.of("profile", file.toString())).text() : file);
        }
    }

    private static void printChoices(List<TuneRun> runs, boolean json, PrintWriter out)
            throws InterruptedException, IOException {
        List<ChoiceCheck> all = new ArrayList<>();
        for (TuneRun run : runs) {
            List<ChoiceCheck> choices = List.of(run.reply().as(ChoiceCheck[].class));
            all.addAll(choices);
            if (!json) {
                choices.forEach(choice -> out.println(choice.line()));
                out.flush();
            }
        }
        if (json) {
            out.println(ConsoleReply.json(all).text());
        }
    }

    /** Checks the file first, because measuring takes minutes. Each world's result is saved as soon as it is known. */
    private static void writeProfile(List<TuneRun> runs, boolean join, Path file)
            throws InterruptedException, IOException {
        if (Files.exists(file)) {
            if (join) {
                throw CommandException.failure(
                        file + " exists. With --join, name a new file, so that all hosts get the same");
            }
            requireProfile(file);
        }
        if (!Files.isWritable(requireNonNull(file.getParent()))) {
            throw CommandException.failure("cannot write in " + file.getParent());
        }
        for (TuneRun run : runs) {
            String measured = run.reply().orThrow();
            if (!join && Files.exists(file)) {
                requireProfile(file);
                ProfileFiles.merge(measured, file);
            } else {
                ProfileFiles.write(measured, file);
            }
        }
    }

    private static ConsoleReply onNewRanks(RankProcesses world, boolean check, Path profile)
            throws InterruptedException, IOException {
        Path reply = Files.createTempFile("tune", ".json");
        reply.toFile().deleteOnExit(); // Ctrl-C skips the finally block.
        try {
            RankLauncher.run(
                    TuneRank.class,
                    world,
                    JvmProfile.PEAK_SPEED,
                    check ? Map.of("COLLECTIVES_PROFILE", profile.toString()) : Map.of(),
                    rank -> new TuneRank.Task(check, rank == 0 ? reply.toString() : null));
            return ConsoleReply.of(Files.readString(reply));
        } finally {
            Files.deleteIfExists(reply);
        }
    }

    private static void requireProfile(Path file) {
        if (!Files.exists(file)) {
            throw CommandException.failure("there is no profile " + file);
        }
        try {
            ProfileFiles.check(file);
        } catch (IllegalArgumentException e) {
            throw CommandException.failure(file + " is left as it is: " + e.getMessage());
        }
    }
}
