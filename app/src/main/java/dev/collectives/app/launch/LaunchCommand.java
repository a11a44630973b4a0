package dev.collectives.app.launch;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.OutputRelay;
import dev.collectives.app.process.RankProcesses;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

/** Runs a user's own program on every rank. */
@Component
public final class LaunchCommand {
    private static final Pattern PLAIN_OPTIONS = Pattern.compile("launch\0--ranks[\0=]([1-9]\\d{0,3})");

    /** Each system has its own name for the null device. */
    private static final Redirect NO_INPUT = Redirect.from(Redirect.DISCARD.file());

    /**
     * Runs {@code launch --ranks N -- COMMAND...} and returns the exit status, since Spring would take longer to start
     * than the ranks do. It returns nothing for any other line, so that help and usage errors stay with the parser.
     */
    public static OptionalInt runWithoutSpring(List<String> words) {
        int dashes = words.indexOf("--");
        if (dashes < 0 || dashes == words.size() - 1 || words.get(dashes + 1).isBlank()) {
            return OptionalInt.empty();
        }
        Matcher options = PLAIN_OPTIONS.matcher(String.join("\0", words.subList(0, dashes)));
        if (!options.matches()) {
            return OptionalInt.empty();
        }
        try {
            start(Integer.parseInt(options.group(1)), words.subList(dashes + 1, words.size()));
            return OptionalInt.of(0);
        } catch (RuntimeException | InterruptedException e) {
            CommandException failure = CommandException.of(e);
            System.err.println(failure.line());
            return OptionalInt.of(failure.status());
        }
    }

    @Command(
            name = "launch",
            description = "Starts copies of a program as one world on this host",
            help = "launch --ranks N -- COMMAND...")
    public void launch(
            @Option(description = "How many copies", required = true) int ranks,
            @Argument(index = 0, description = "a command to run") String program,
            @Arguments String[] arguments)
            throws InterruptedException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(program);
        start(ranks, command);
    }

    private static void start(int ranks, List<String> command) throws InterruptedException {
        try (RankProcesses world = new RankProcesses(ranks)) {
            for (int rank = 0; rank < ranks; rank++) {
                ProcessBuilder builder =
                        new ProcessBuilder(command).redirectInput(rank == 0 ? Redirect.INHERIT : NO_INPUT);
                world.start(
                        rank,
                        builder,
                        OutputRelay.to(CliStartup.STANDARD_OUTPUT).prefixed(rank),
                        OutputRelay.to(System.err).prefixed(rank));
            }

            world.await().ifPresent(failure -> {
                throw new CommandException(failure.status(), failure.describe());
            });
        }
    }
}
