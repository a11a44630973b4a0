package dev.collectives.app.shell;

import dev.collectives.app.cli.OptionConverter;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandOption;

/** Completes command names, option names and the values of enum options. */
record Completion(SortedMap<String, Command> commands) implements Completer {
    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> words = line.words();
        Command command = commands.get(words.getFirst());
        if (line.wordIndex() == 0 || words.getFirst().equals("help")) {
            Stream.concat(commands.keySet().stream(), Stream.of("help", "exit"))
                    .map(Candidate::new)
                    .forEach(candidates::add);
        } else if (command != null) {
            following(command, words, words.get(line.wordIndex() - 1))
                    .map(Candidate::new)
                    .forEach(candidates::add);
        }
    }

    private static Stream<String> following(Command command, List<String> words, String previous) {
        Optional<Class<?>> wanted = command.getOptions().stream()
                .filter(option -> previous.equals("--" + option.longName()))
                .<Class<?>>map(CommandOption::type)
                .filter(type -> type != boolean.class)
                .findFirst();
        if (wanted.isPresent()) {
            return OptionConverter.constants(wanted.get()).stream();
        }
        return command.getOptions().stream()
                .map(option -> "--" + option.longName())
                .filter(option -> !words.contains(option));
    }
}
