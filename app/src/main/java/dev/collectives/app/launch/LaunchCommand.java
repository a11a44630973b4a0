package dev.collectives.app.launch;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.process.OutputRelay;
import dev.collectives.app.process.RankProcesses;
import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import org.springframework.shell.core.command.annotation.Argument;
import org.springframework.shell.core.command.annotation.Arguments;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

/** Runs a user's own program on every rank. */
@Component
public final class LaunchCommand {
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
        try (RankProcesses world = new RankProcesses(ranks)) {
            for (int rank = 0; rank < ranks; rank++) {
                Redirect input = rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null"));
                world.start(
                        rank,
                        new ProcessBuilder(command).redirectInput(input),
                        OutputRelay.to(CliStartup.STANDARD_OUTPUT).prefixed(rank),
                        OutputRelay.to(System.err).prefixed(rank));
            }
            world.await().ifPresent(failure -> {
                throw new CommandException(failure.status(), failure.describe());
            });
        }
    }
}
