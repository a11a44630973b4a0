package dev.collectives.app.cli;

import static dev.collectives.app.cli.CommandException.wrongUsage;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandArgument;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.ParsedInput;
import org.springframework.util.StringUtils;

/**
 * Parses one command line against the options and arguments that the command declares. Spring Shell's parser is not
 * used, because it joins the words and splits them again, and ignores unknown options.
 */
final class StrictParser {
    private final Command command;
    private final OptionConverter converter;
    private final Map<String, CommandOption> declared = new LinkedHashMap<>();
    private final Map<String, CommandOption> options = new LinkedHashMap<>();
    private final List<CommandArgument> arguments = new ArrayList<>();

    StrictParser(Command command, OptionConverter converter) {
        this.command = command;
        this.converter = converter;
        command.getOptions().forEach(option -> declared.put("--" + option.longName(), option));
    }

    ParsedInput parse(List<String> line) {
        Deque<String> words = new ArrayDeque<>(line);
        while (!words.isEmpty()) {
            String word = words.remove();
            if (word.equals("--")) {
                words.forEach(this::addArgument);
                break;
            } else if (word.startsWith("-") && !isProperty(word)) {
                addOption(word, words);
            } else {
                addArgument(word);
            }
        }
        checkRequired();
        return new ParsedInput(command.getName(), List.of(), List.copyOf(options.values()), arguments);
    }

    private void addOption(String word, Deque<String> following) {
        String[] nameAndValue = word.split("=", 2);
        String name = nameAndValue[0];
        CommandOption option = declared.get(name);
        if (option == null) {
            throw wrongUsage("%s has no option '%s'. %s"
                    .formatted(
                            command.getName(),
                            name,
                            SpellingSuggester.suggest(name, declared.keySet()).orElse(usage())));
        }
        String value;
        if (nameAndValue.length == 2) {
            value = nameAndValue[1];
        } else if (option.type() == boolean.class) {
            value = "true";
        } else {
            value = following.isEmpty() || following.element().startsWith("--") ? "" : following.remove();
        }
        converter.check(name, value, option.type());
        CommandOption given =
                CommandOption.with().longName(name.substring(2)).value(value).build();
        if (options.put(name, given) != null) {
            throw wrongUsage(name + " is given twice");
        }
    }

    /** Returns whether the word is a property such as {@code --server.port=80}, which the command passes on. */
    private boolean isProperty(String word) {
        return takesAnyNumberOfArguments() && word.matches("--[\\w-]+\\.[^=]+(=.*)?");
    }

    private void addArgument(String word) {
        int index = arguments.size();
        if (index < command.getArguments().size()) {
            converter.check(
                    command.getName(), word, command.getArguments().get(index).type());
        } else if (!takesAnyNumberOfArguments()) {
            throw wrongUsage("%s does not take '%s'. %s".formatted(command.getName(), word, usage()));
        }
        arguments.add(CommandArgument.with().index(index).value(word).build());
    }

    /** Reads the usage line, because Spring Shell's metadata omits an {@code @Arguments} parameter. */
    private boolean takesAnyNumberOfArguments() {
        return command.getHelp().endsWith("...");
    }

    private void checkRequired() {
        declared.forEach((name, option) -> {
            if (Boolean.TRUE.equals(option.required()) && !options.containsKey(name)) {
                throw wrongUsage("%s needs %s. %s".formatted(command.getName(), name, usage()));
            }
        });
        for (CommandArgument argument : command.getArguments()) {
            if (argument.index() >= arguments.size() && !StringUtils.hasLength(argument.defaultValue())) {
                throw wrongUsage("%s needs %s. %s".formatted(command.getName(), argument.description(), usage()));
            }
        }
    }

    private String usage() {
        return HelpText.usage(command);
    }
}
