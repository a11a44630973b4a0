package dev.collectives.app.cli;

import java.util.List;
import org.springframework.shell.core.command.Command;

/** A bean that makes a family of commands, where a {@code @Command} method for each would repeat itself. */
public interface CommandSource {
    List<Command> commands();
}
