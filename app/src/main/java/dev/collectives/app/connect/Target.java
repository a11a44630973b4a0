package dev.collectives.app.connect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.Given;
import dev.collectives.app.process.LocalWorld;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandOption;

/**
 * The world that a command is for: a new one of {@code ranks} processes, or the running one at {@code members}. If both
 * are null, the command uses the shell's world or starts one of the default size.
 */
public record Target(@Nullable Integer ranks, @Nullable String members) {
    public static final String RANKS = "How many processes to start (default: 2)";
    public static final String MEMBERS =
            "Attaches to running nodes instead: host:port entries, as in collectives.cluster.members";
    public static final String USAGE = " [--ranks N | --members HOST:PORT]";

    public static final List<CommandOption> OPTIONS = List.of(
            CommandOption.with()
                    .longName("ranks")
                    .type(int.class)
                    .description(RANKS)
                    .build(),
            CommandOption.with()
                    .longName("members")
                    .type(String.class)
                    .description(MEMBERS)
                    .build());

    public Target {
        if (ranks != null && members != null) {
            throw CommandException.wrongUsage("give --ranks or --members, but not both");
        }
        if (ranks != null) {
            LocalWorld.checkSize(ranks);
        }
    }

    public static Target of(Given given) {
        return new Target(given.get("ranks", Integer.class), given.get("members", String.class));
    }
}
