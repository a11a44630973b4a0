package dev.collectives.app.inspect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.CommandSource;
import dev.collectives.app.cli.ParsedOptions;
import dev.collectives.app.connect.WorldConnector;
import dev.collectives.app.connect.WorldTarget;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.internal.tooling.starter.ReportCommand;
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
        return ReportCommand.all().stream().map(this::command).toList();
    }

    private Command command(ReportCommand view) {
        Function<CommandContext, String> show = context -> show(view, context);
        return Command.builder()
                .name(view.name())
                .description(view.description())
                .help(view.name() + WorldTarget.USAGE + view.usage())
                .options(Stream.concat(WorldTarget.OPTIONS.stream(), view.options().stream())
                        .toArray(CommandOption[]::new))
                .execute(show);
    }

    private String show(ReportCommand view, CommandContext context) {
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

    private static ConsoleRequest request(ReportCommand view, CommandContext context) {
        try {
            return ConsoleRequest.of(view.parser().apply(context));
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage(String.valueOf(e.getMessage()));
        }
    }
}
