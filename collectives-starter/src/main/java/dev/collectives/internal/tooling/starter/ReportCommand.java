package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.inspect.ReportKind;
import dev.collectives.internal.shell.ViewCommands;
import dev.collectives.internal.tooling.ReportQuery;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;

/**
 * Describes the Spring Shell command of one report, for a tool that asks another process for that report.
 *
 * @param usage the options' part of the usage line, with a leading space
 * @param parser reads a command line, and throws {@link IllegalArgumentException} for a bad value
 */
public record ReportCommand(
        String name,
        String description,
        String usage,
        List<CommandOption> options,
        Function<CommandContext, ReportQuery> parser) {
    public static List<ReportCommand> all() {
        return Stream.of(ReportKind.values())
                .map(kind -> new ReportCommand(
                        kind.command(),
                        kind.description(),
                        ViewCommands.usage(kind),
                        ViewCommands.options(kind),
                        context -> new ReportQuery(
                                kind.name(), ViewCommands.request(kind, context).options())))
                .toList();
    }
}
