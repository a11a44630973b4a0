package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.Reply;
import dev.collectives.app.console.Request;
import dev.collectives.app.console.Target;
import dev.collectives.app.console.Worlds;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.rank.Jvm;
import dev.collectives.app.rank.Ranks;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.ProfileFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    private final Worlds worlds;

    TuneCommand(Worlds worlds) {
        this.worlds = worlds;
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
            @Option(description = Target.MEMBERS) @Nullable String members,
            @Option(description = "Prints the profile's path as JSON") boolean json,
            CommandContext context)
            throws InterruptedException, IOException {
        Target target = new Target(null, members);
        if (check && json) {
            throw CommandException.wrongUsage("--check prints only a table");
        }
        if (worlds.isLive(target) && (join || context.getOptionByLongName("ranks") != null)) {
            throw CommandException.wrongUsage("--ranks and --join do not apply to a world that runs already");
        }
        if (join && context.getOptionByLongName("ranks") != null) {
            throw CommandException.wrongUsage("give --ranks or --join, but not both");
        }
        if (check && worlds.isLive(target) && context.getOptionByLongName("output") != null) {
            throw CommandException.wrongUsage(
                    "a running world checks the profile that it started with, so --output does not apply");
        }
        Stream.of(ranks).forEach(size -> CommandException.requireRange("--ranks", size, 2, LocalWorld.MOST_RANKS));
        Path file = Path.of(output).toAbsolutePath();
        if (join && !check && Files.exists(file)) {
            throw CommandException.failure(
                    file + " exists. With --join, name a new file, so that all hosts get the same");
        }
        if (check && worlds.isLive(target)) {
            context.outputWriter()
                    .print(worlds.ask(target, Request.job(TuneJob.NAME, true)).orThrow());
            return;
        }
        if (check && !Files.exists(file)) {
            throw CommandException.failure("cannot check " + file + ": there is no such file");
        }
        if (Files.exists(file)) {
            read(file);
        }
        if (!check && !Files.isWritable(requireNonNull(file.getParent()))) {
            throw CommandException.failure("cannot write in " + file.getParent());
        }

        if (worlds.isLive(target)) {
            Profile fresh = worlds.ask(target, Request.job(TuneJob.NAME, false)).as(Profile.class);
            ProfileFile.write(Files.exists(file) ? ProfileMerge.of(read(file), fresh) : fresh, file);
        } else {
            runOnNewRanks(ranks, join, check, file);
        }
        if (!check) {
            context.outputWriter()
                    .println(
                            json
                                    ? Reply.json(Map.of("profile", file.toString()))
                                            .text()
                                    : file);
        }
    }

    private static void runOnNewRanks(Integer[] ranks, boolean join, boolean check, Path file)
            throws InterruptedException, IOException {
        for (int size : join ? List.of(1) : Stream.of(ranks).distinct().toList()) {
            Path draft = Files.createTempFile("profile", ".json");
            draft.toFile().deleteOnExit(); // For Ctrl-C.

            try {
                Map<String, String> variables = check ? Map.of("COLLECTIVES_PROFILE", file.toString()) : Map.of();
                Ranks.run(
                        TuneRank.class,
                        join ? LocalWorld.partOfAnother() : new LocalWorld(size),
                        Jvm.FAST,
                        variables,
                        rank -> new TuneRank.Task(check, rank == 0 ? draft.toString() : null));
                if (!check) {
                    ProfileFile.write(
                            !join && Files.exists(file) ? ProfileMerge.of(read(file), read(draft)) : read(draft), file);
                }
            } finally {
                Files.deleteIfExists(draft);
            }
        }
    }

    private static Profile read(Path file) {
        try {
            return ProfileFile.read(file);
        } catch (IllegalArgumentException e) {
            throw CommandException.failure(file + " is left as it is: " + e.getMessage());
        }
    }
}
