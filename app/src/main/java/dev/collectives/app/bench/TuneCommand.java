package dev.collectives.app.bench;

import static java.util.Objects.requireNonNull;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.Reply;
import dev.collectives.app.console.Request;
import dev.collectives.app.console.Target;
import dev.collectives.app.console.Worlds;
import dev.collectives.app.launch.LocalWorld;
import dev.collectives.app.rank.Ranks;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.cost.ProfileFile;
import dev.collectives.internal.cost.TransferCosts;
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
        Stream.of(ranks).forEach(size -> CommandException.requireRange("--ranks", size, 2, 1024));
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
        if (check || Files.exists(file)) {
            read(file);
        }
        if (!check && !Files.isWritable(requireNonNull(file.getParent()))) {
            throw CommandException.failure("cannot write in " + file.getParent());
        }

        if (worlds.isLive(target)) {
            Profile fresh = worlds.ask(target, Request.job(TuneJob.NAME, false)).as(Profile.class);
            ProfileFile.write(Files.exists(file) ? merged(read(file), fresh) : fresh, file);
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
            try {
                Map<String, String> variables = check ? Map.of("COLLECTIVES_PROFILE", file.toString()) : Map.of();
                Ranks.run(
                        TuneRank.class,
                        join ? LocalWorld.partOfAnother() : new LocalWorld(size),
                        true,
                        variables,
                        rank -> new TuneRank.Task(check, rank == 0 ? draft.toString() : null));
                if (!check) {
                    ProfileFile.write(
                            !join && Files.exists(file) ? merged(read(file), read(draft)) : read(draft), file);
                }
            } finally {
                Files.deleteIfExists(draft);
            }
        }
    }

    /**
     * A figure that the new run has left as it is built in was not measured there. The models are those of the smallest world on a
     * link, whose ranks are least likely to share cores.
     */
    static Profile merged(Profile old, Profile fresh) {
        Profile plain = Profile.BUILT_IN;
        Profile.Setting measured = fresh.timings().getFirst().setting();
        List<Profile.Timing> timings = Stream.concat(
                        old.timings().stream()
                                .filter(timing -> !timing.setting().equals(measured)),
                        fresh.timings().stream())
                .toList();
        if (old.timings().stream()
                .map(Profile.Timing::setting)
                .anyMatch(known -> known.ranks() < measured.ranks()
                        && known.equals(
                                new Profile.Setting(known.ranks(), measured.hosts(), measured.sharedMemory())))) {
            return new Profile(old.sharedMemory(), old.network(), old.transfers(), timings);
        }
        TransferCosts ring =
                fresh.transfers().signal() == plain.transfers().signal() ? old.transfers() : fresh.transfers();
        TransferCosts ucx =
                fresh.transfers().perUcxMessage() == plain.transfers().perUcxMessage()
                        ? old.transfers()
                        : fresh.transfers();
        return new Profile(
                (fresh.sharedMemory().equals(plain.sharedMemory()) ? old : fresh).sharedMemory(),
                (fresh.network().equals(plain.network()) ? old : fresh).network(),
                ring.withUcx(ucx.perUcxMessage(), ucx.perUcxByte()),
                timings);
    }

    private static Profile read(Path file) {
        try {
            return ProfileFile.read(file);
        } catch (IllegalArgumentException e) {
            throw CommandException.failure(file + " is left as it is: " + e.getMessage());
        }
    }
}
