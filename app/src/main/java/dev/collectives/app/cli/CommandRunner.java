package dev.collectives.app.cli;

import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.ParsedInput;
import org.springframework.shell.core.utils.Utils;
import org.springframework.stereotype.Component;

/** Runs the command that a command line names, and turns whatever goes wrong into one line and an exit status. */
@Component
public final class CommandRunner {
    private static final Logger log = LoggerFactory.getLogger(CommandRunner.class);

    private final CommandRegistry registry;
    private final OptionConverter converter;
    private final SortedMap<String, Command> commands = new TreeMap<>();
    private final Set<String> excluded;

    @Autowired
    CommandRunner(CommandRegistry registry, OptionConverter converter, ObjectProvider<CommandSource> sources) {
        excluded = Set.of();
        this.registry = registry;
        this.converter = converter;
        registry.getCommands().forEach(command -> commands.put(command.getName(), command));
        sources.stream()
                .flatMap(source -> source.commands().stream())
                .forEach(command -> commands.put(command.getName(), command));
        commands.remove(Utils.QUIT_COMMAND.getName());
    }

    private CommandRunner(CommandRunner all, Set<String> excluded) {
        registry = all.registry;
        converter = all.converter;
        this.excluded = excluded;
        commands.putAll(all.commands);
        commands.keySet().removeAll(excluded);
    }

    /** Returns a runner that lacks the named commands, for use inside the shell. */
    public CommandRunner without(Set<String> names) {
        return new CommandRunner(this, names);
    }

    public SortedMap<String, Command> commands() {
        return Collections.unmodifiableSortedMap(commands);
    }

    /** Returns the exit status. */
    public int run(List<String> words, PrintWriter out, PrintWriter err) {
        try {
            dispatch(words, out);
            return 0;
        } catch (Exception e) {
            out.flush();
            Throwable cause = e instanceof InvocationTargetException wrapper ? wrapper.getTargetException() : e;
            log.debug("The command failed", cause);
            CommandException failure = CommandException.of(cause);
            err.println(failure.line());
            return failure.status();
        } finally {
            out.flush();
            err.flush();
        }
    }

    private void dispatch(List<String> words, PrintWriter out) throws Exception {
        if (words.isEmpty()) {
            throw CommandException.wrongUsage("name a command, such as demo. See ./collectives help");
        }
        String name = words.getFirst();
        List<String> rest = words.subList(1, words.size());
        if (name.equals("help") || HelpText.isHelpFlag(name)) {
            boolean general = rest.isEmpty() || rest.getFirst().equals("help") || HelpText.isHelpFlag(rest.getFirst());
            out.print(
                    general
                            ? excluded.isEmpty()
                                    ? HelpText.overview(commands.values())
                                    : HelpText.shellOverview(commands.values())
                            : HelpText.of(find(rest.getFirst())));
        } else if (rest.stream().takeWhile(word -> !word.equals("--")).anyMatch(HelpText::isHelpFlag)) {
            out.print(HelpText.of(find(name)));
        } else {
            Command command = find(name);
            ParsedInput input = new StrictParser(command, converter).parse(rest);
            if (command.execute(new CommandContext(input, registry, out, new InputReader() {}))
                            .code()
                    != 0) {
                throw CommandException.failure(name + " could not run");
            }
        }
    }

    private Command find(String name) {
        Command command = commands.get(name);
        if (!excluded.isEmpty() && (excluded.contains(name) || HelpText.isRunByScript(name))) {
            throw CommandException.wrongUsage(name + " runs outside the shell");
        }
        if (command == null) {
            throw CommandException.wrongUsage("there is no command '%s'. %s"
                    .formatted(
                            name,
                            SpellingSuggester.suggest(
                                            name,
                                            HelpText.summaries(commands.values())
                                                    .keySet())
                                    .orElse(excluded.isEmpty() ? "See ./collectives help" : "See help")));
        }
        return command;
    }
}
