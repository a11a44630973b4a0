package dev.collectives.internal.shell;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.inspect.ReportKind;
import dev.collectives.internal.inspect.ReportRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.util.unit.DataSize;

/** Makes a Spring Shell command of each {@link ReportKind}. */
public final class ViewCommands {
    private ViewCommands() {}

    /** Registers the commands whose names the application has not taken. */
    public static void register(CommandRegistry registry, Inspector inspector) {
        for (ReportKind view : ReportKind.values()) {
            Function<CommandContext, String> show = context -> {
                try {
                    return request(view, context).render(inspector).orElse(Inspector.UNAVAILABLE);
                } catch (IllegalArgumentException e) {
                    return String.valueOf(e.getMessage());
                }
            };
            if (registry.getCommandByName(view.command()) == null) {
                registry.registerCommand(Command.builder()
                        .name(view.command())
                        .group("Collectives")
                        .description(view.description())
                        .help(view.command() + usage(view))
                        .options(options(view).toArray(CommandOption[]::new))
                        .execute(show));
            }
        }
    }

    public static List<CommandOption> options(ReportKind view) {
        return view.options().stream()
                .map(option -> CommandOption.with()
                        .longName(option.name())
                        .type(option.type())
                        .description(option.description())
                        .required(false)
                        .build())
                .toList();
    }

    public static String usage(ReportKind view) {
        return view.options().stream()
                .map(option -> " [--" + option.name()
                        + (option.type() == boolean.class
                                ? ""
                                : " " + option.name().toUpperCase(Locale.ROOT)) + "]")
                .collect(Collectors.joining());
    }

    /** Throws {@link IllegalArgumentException} for a bad value. */
    public static ReportRequest request(ReportKind view, CommandContext context) {
        Map<String, String> given = new HashMap<>();
        for (CommandOption option : context.parsedInput().options()) {
            view.options().stream()
                    .filter(known -> known.name().equals(option.longName()))
                    .forEach(known -> given.put(known.name(), value(known, requireNonNullElse(option.value(), ""))));
        }
        return new ReportRequest(view, given);
    }

    private static String value(ReportKind.Option option, String text) {
        if (option.type() == boolean.class) {
            return String.valueOf(!text.matches("(?i)false|no|off|0"));
        }
        try {
            return option.name().equals("bytes")
                    ? String.valueOf(DataSize.parse(text).toBytes())
                    : text;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "--bytes needs a size such as 1024, 64KB or 16MB, not '" + text + "'", e);
        }
    }
}
