package dev.collectives.app.cli;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.util.StringUtils;

/** The help texts, made from what the commands declare. */
final class HelpText {
    /** Commands that are not in Spring Shell's registry. The script runs those that need Maven. */
    private static final Map<String, String> UNREGISTERED_COMMANDS = Map.of(
            "bundle",
            "Writes a folder that compares this library with Open MPI on another host",
            "help",
            "Lists the commands, or explains one",
            "install",
            "Builds the libraries, and installs them into the local Maven repository",
            "test",
            "Runs the linters and the tests");

    private HelpText() {}

    static boolean isHelpFlag(String word) {
        return word.equals("--help") || word.equals("-h");
    }

    /** Returns each command's description by its name. */
    static SortedMap<String, String> summaries(Collection<Command> commands) {
        SortedMap<String, String> summaries = new TreeMap<>(UNREGISTERED_COMMANDS);
        commands.forEach(command -> summaries.put(command.getName(), command.getDescription()));
        return summaries;
    }

    static String overview(Collection<Command> commands) {
        return "Usage: ./collectives COMMAND [OPTION...]\n\n" + table(summaries(commands))
                + "\nEvery command takes --help. Exit status: 0 done, 1 failed, 2 wrong usage.\n";
    }

    static String shellOverview(Collection<Command> commands) {
        SortedMap<String, String> summaries = summaries(commands);
        summaries.keySet().removeIf(HelpText::isRunByScript);
        summaries.put("exit", "Leaves the shell");
        return table(summaries) + "\nEvery command takes --help.\n";
    }

    static boolean isRunByScript(String name) {
        return !name.equals("help") && UNREGISTERED_COMMANDS.containsKey(name);
    }

    static String of(Command command) {
        Map<String, String> options = new LinkedHashMap<>();
        for (CommandOption option : command.getOptions()) {
            String fallback =
                    StringUtils.hasLength(option.defaultValue()) ? " (default: " + option.defaultValue() + ")" : "";
            options.put("--" + option.longName(), option.description() + fallback);
        }
        return usage(command) + "\n\n" + command.getDescription() + ".\n\n" + table(options);
    }

    static String usage(Command command) {
        return "Usage: ./collectives " + command.getHelp();
    }

    private static String table(Map<String, String> rows) {
        int width = rows.keySet().stream().mapToInt(String::length).max().orElse(0);
        StringBuilder table = new StringBuilder();
        rows.forEach((name, text) -> table.append("  " + name + " ".repeat(width - name.length() + 2) + text + "\n"));
        return table.toString();
    }
}
