package dev.collectives.app.connect;

import static java.util.Objects.requireNonNullElse;

import dev.collectives.app.cli.CommandException;
import dev.collectives.app.console.Console;
import dev.collectives.app.console.Reply;
import dev.collectives.app.console.Request;
import dev.collectives.app.rank.Jvm;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Connects a command to its world: the shell's, a running one, or one that is started for the command. */
@Component
public final class Worlds {
    public static final int USUAL_RANKS = 2;

    private final Environment environment;
    private @Nullable Console kept;

    Worlds(Environment environment) {
        this.environment = environment;
    }

    /** Returns whether the command is for a world that is already running. */
    public boolean isLive(Target target) {
        return kept != null || target.members() != null;
    }

    /** Runs a short command. If a world has to be started for it, the JVMs are set up to start quickly. */
    public <T> T use(Target target, int ranksIfNew, Function<Console, T> command) {
        return use(target, ranksIfNew, Jvm.BRIEF, command);
    }

    private <T> T use(Target target, int ranksIfNew, Jvm jvm, Function<Console, T> command) {
        if (kept == null) {
            try (Console console = open(target, ranksIfNew, jvm)) {
                return command.apply(console);
            }
        }
        if (target.ranks() != null || target.members() != null) {
            throw CommandException.wrongUsage("this shell has its world, so --ranks and --members do not apply");
        }
        return command.apply(kept);
    }

    public Reply ask(Target target, Request request) {
        return use(target, USUAL_RANKS, Jvm.FAST, console -> console.ask(request));
    }

    /** Runs a shell, and sends all its commands to the same world. */
    public <T> T keep(Target target, Function<Console, T> shell) {
        return use(target, USUAL_RANKS, Jvm.FAST, console -> {
            kept = console;
            try {
                return shell.apply(console);
            } finally {
                kept = null;
            }
        });
    }

    private Console open(Target target, int ranksIfNew, Jvm jvm) {
        try {
            return target.members() == null
                    ? NewWorld.start(requireNonNullElse(target.ranks(), ranksIfNew), jvm)
                    : RunningWorld.attach(target.members(), environment);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw CommandException.failure("interrupted");
        }
    }
}
