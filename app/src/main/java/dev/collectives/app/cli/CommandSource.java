package dev.collectives.app.cli;

import java.util.List;
import org.springframework.shell.core.command.Command;

/** A bean that builds a family of similar commands, which saves writing a {@code @Command} method for each. */
public interface CommandSource {
    List<Command> commands();
}
