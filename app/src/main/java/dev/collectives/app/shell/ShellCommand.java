package dev.collectives.app.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.collectives.app.cli.CliStartup;
import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.CommandRunner;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.Parser;
import org.jline.reader.SyntaxError;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.shell.core.command.annotation.Command;
import org.springframework.shell.core.command.annotation.Option;
import org.springframework.stereotype.Component;

/** Reads commands from a terminal or a pipe, and runs them all on one world. */
@Component
final class ShellCommand {
    private static final Set<String> EXCLUDED_COMMANDS = Set.of("shell", "node", "launch", "demo", "example");

    private final WorldConnector connector;
    private final ObjectProvider<CommandRunner> runner;

    ShellCommand(WorldConnector connector, ObjectProvider<CommandRunner> runner) {
        this.connector = connector;
        this.runner = runner;
    }

    @Command(name = "shell", description = "Opens a shell on a live world", help = "shell" + WorldTarget.USAGE)
    public void shell(
            @Option(description = WorldTarget.RANKS) @Nullable Integer ranks,
            @Option(description = WorldTarget.MEMBERS) @Nullable String members) {
        CommandRunner commands = runner.getObject().without(EXCLUDED_COMMANDS);
        int status = connector.runShell(new WorldTarget(ranks, members), console -> {
            try {
                return Optional.ofNullable(System.console())
                                .filter(java.io.Console::isTerminal)
                                .isPresent()
                        ? runInteractive(commands, console)
                        : runScript(commands);
            } catch (IOException e) {
                throw CommandException.failure("cannot read the input: " + e.getMessage());
            }
        });
        if (status != 0) {
            throw new CommandException(status, "a command has failed");
        }
    }

    /** Returns the status of the last command that failed. */
    private static int runScript(CommandRunner commands) throws IOException {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintWriter errors = new PrintWriter(System.err, true, System.err.charset());
        int status = 0;
        for (String line = lines.readLine(); line != null && !isExit(line); line = lines.readLine()) {
            int own = run(line, commands, CliStartup.results(), errors);
            status = own == 0 ? status : own;
        }
        return status;
    }

    private static int runInteractive(CommandRunner commands, ConsoleClient console) throws IOException {
        try (Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .systemOutput(TerminalBuilder.SystemOutput.SysOut)
                .build()) {
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .completer(new Completion(commands.commands()))
                    .variable(LineReader.HISTORY_FILE, historyFile())
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build();
            terminal.writer().println(console.status().text() + "\n\nType help, or press Tab. Leave with exit.");
            for (String line = read(reader); !isExit(line); line = read(reader)) {
                run(line, commands, terminal.writer(), terminal.writer());
            }
            return 0;
        }
    }

    private static String read(LineReader reader) {
        try {
            return reader.readLine("collectives> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return "exit";
        }
    }

    private static int run(String line, CommandRunner commands, PrintWriter out, PrintWriter errors) {
        if (line.isBlank() || line.strip().startsWith("#")) {
            return 0;
        }
        try {
            return commands.run(
                    new DefaultParser()
                            .eofOnUnclosedQuote(true)
                            .parse(line.strip(), 0, Parser.ParseContext.ACCEPT_LINE)
                            .words(),
                    out,
                    errors);
        } catch (SyntaxError e) {
            errors.println("collectives: a quote is not closed");
            errors.flush();
            return CommandException.WRONG_USAGE;
        }
    }

    private static boolean isExit(String line) {
        return line.strip().matches("exit|quit");
    }

    private static Path historyFile() {
        String state = System.getenv("XDG_STATE_HOME");
        return (state == null || state.isBlank()
                        ? Path.of(
                                System.getenv().getOrDefault("HOME", System.getProperty("user.home")),
                                ".local",
                                "state")
                        : Path.of(state))
                .resolve("collectives/history");
    }
}
