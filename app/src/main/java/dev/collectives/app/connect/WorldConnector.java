package dev.collectives.app.connect;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.ConsoleClient;
import dev.collectives.app.console.ConsoleReply;
import dev.collectives.app.console.ConsoleRequest;
import dev.collectives.app.rank.JvmProfile;
import dev.collectives.app.rank.RankProgram;
import dev.collectives.internal.tooling.SocketSecurity;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** Connects a command to its world: the shell's, a running one, or one that is started for the command. */
public final class WorldConnector {
    public static final int DEFAULT_RANKS = 2;

    private final Environment environment;
    private final Supplier<SocketSecurity> security;
    private final Class<? extends RankProgram<String>> node;
    private @Nullable ConsoleClient shellConsole;

    /** The ranks of a world that is started for a command run {@code node}, which must serve a console. */
    public WorldConnector(
            Environment environment, Supplier<SocketSecurity> security, Class<? extends RankProgram<String>> node) {
        this.security = security;
        this.node = node;
        this.environment = environment;
    }

    /** Returns whether the command is for a world that is already running. */
    public boolean isRunning(WorldTarget target) {
        return shellConsole != null || target.members() != null;
    }

    /** Runs a short command. If a world has to be started for it, the JVMs are set up to start quickly. */
    public <T> T withConsole(WorldTarget target, int ranksIfNew, Function<ConsoleClient, T> command) {
        return withConsole(target, ranksIfNew, JvmProfile.QUICK_START, command);
    }

    private <T> T withConsole(WorldTarget target, int ranksIfNew, JvmProfile jvm, Function<ConsoleClient, T> command) {
        if (shellConsole == null) {
            try (ConsoleClient console = open(target, ranksIfNew, jvm)) {
                return command.apply(console);
            }
        }
        if (target.ranks() != null || target.members() != null) {
            throw CommandException.wrongUsage("this shell has its world, so --ranks and --members do not apply");
        }
        return command.apply(shellConsole);
    }

    public ConsoleReply send(WorldTarget target, ConsoleRequest request) {
        return withConsole(target, DEFAULT_RANKS, JvmProfile.PEAK_SPEED, console -> console.send(request));
    }

    /** Runs a shell, and sends all its commands to the same world. */
    public <T> T runShell(WorldTarget target, Function<ConsoleClient, T> shell) {
        return withConsole(target, DEFAULT_RANKS, JvmProfile.PEAK_SPEED, console -> {
            shellConsole = console;
            try {
                return shell.apply(console);
            } finally {
                shellConsole = null;
            }
        });
    }

    private ConsoleClient open(WorldTarget target, int ranksIfNew, JvmProfile jvm) {
        try {
            return target.members() == null
                    ? WorldLauncher.start(
                            node, requireNonNullElse(target.ranks(), ranksIfNew), jvm, environment, security())
                    : WorldAttacher.attach(target.members(), environment, security());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CommandException.failure("interrupted");
        }
    }

    private SocketSecurity security() {
        try {
            return security.get();
        } catch (IllegalArgumentException e) {
            throw CommandException.failure(String.valueOf(e.getMessage()));
        }
    }
}
