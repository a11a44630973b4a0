package dev.collectives.app.inspect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.CommandSource;
import dev.collectives.app.cli.ParsedOptions;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.internal.inspect.ReportKind;
import dev.collectives.internal.shell.ViewCommands;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandOption;
import org.springframework.stereotype.Component;

/** A command for each view of a live world. */
@Component
final class InspectCommands implements CommandSource {
    private final WorldConnector connector;

    InspectCommands(WorldConnector connector) {
        this.connector = connector;
    }

    @Override
    public List<Command> commands() {
        return Stream.of(ReportKind.values()).map(this::command).toList();
    }

    private Command command(ReportKind view) {
        Function<CommandContext, String> show = context -> show(view, context);
        return Command.builder()
                .name(view.command())
                .description(view.description())
                .help(view.command() + WorldTarget.USAGE + ViewCommands.usage(view))
                .options(Stream.concat(WorldTarget.OPTIONS.stream(), ViewCommands.options(view).stream())
                        .toArray(CommandOption[]::new))
                .execute(show);
    }

    private String show(ReportKind view, CommandContext context) {
        WorldTarget target = WorldTarget.of(new ParsedOptions(context));
        ConsoleRequest request = request(view, context);
        boolean isNew = !connector.isRunning(target);
        return connector.withConsole(target, WorldConnector.DEFAULT_RANKS, console -> {
            if (isNew) {
                console.send(ConsoleRequest.job(WarmUpCalls.JOB, null)).orThrow();
            }
            return console.send(request).orThrow();
        });
    }

    private static ConsoleRequest request(ReportKind view, CommandContext context) {
        try {
            return ConsoleRequest.of(ViewCommands.request(view, context));
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage(String.valueOf(e.getMessage()));
        }
    }
}
