package dev.collectives.app.inspect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.CommandSource;
import dev.collectives.app.cli.Given;
import dev.collectives.app.connect.Target;
import dev.collectives.app.connect.Worlds;
import dev.collectives.app.console.Request;
import dev.collectives.internal.inspect.View;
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
    private final Worlds worlds;

    InspectCommands(Worlds worlds) {
        this.worlds = worlds;
    }

    @Override
    public List<Command> commands() {
        return Stream.of(View.values()).map(this::command).toList();
    }

    private Command command(View view) {
        Function<CommandContext, String> show = context -> show(view, context);
        return Command.builder()
                .name(view.command())
                .description(view.description())
                .help(view.command() + Target.USAGE + ViewCommands.usage(view))
                .options(Stream.concat(Target.OPTIONS.stream(), ViewCommands.options(view).stream())
                        .toArray(CommandOption[]::new))
                .execute(show);
    }

    private String show(View view, CommandContext context) {
        Target target = Target.of(new Given(context));
        Request request = request(view, context);
        boolean isNew = !worlds.isLive(target);
        return worlds.use(target, Worlds.USUAL_RANKS, console -> {
            if (isNew) {
                console.ask(Request.job(Exercise.JOB, null)).orThrow();
            }
            return console.ask(request).orThrow();
        });
    }

    private static Request request(View view, CommandContext context) {
        try {
            return Request.of(ViewCommands.request(view, context));
        } catch (IllegalArgumentException e) {
            throw CommandException.wrongUsage(String.valueOf(e.getMessage()));
        }
    }
}
