package dev.collectives.app.connect;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.cli.ParsedOptions;
import dev.collectives.app.process.RankProcesses;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.shell.core.command.CommandOption;

/**
 * The world that a command is for: a new one of {@code ranks} processes, or the running one at {@code members}. If both
 * are null, the command uses the shell's world or starts one of the default size.
 */
public record WorldTarget(@Nullable Integer ranks, @Nullable String members) {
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

    public WorldTarget {
        if (ranks != null && members != null) {
            throw CommandException.wrongUsage("give --ranks or --members, but not both");
        }
        if (ranks != null) {
            RankProcesses.checkSize(ranks);
        }
    }

    public static WorldTarget of(ParsedOptions options) {
        return new WorldTarget(options.get("ranks", Integer.class), options.get("members", String.class));
    }
}
