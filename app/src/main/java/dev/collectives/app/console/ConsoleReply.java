package dev.collectives.app.console;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.tooling.TerminalText;
import tools.jackson.databind.json.JsonMapper;

/** A node's answer: status 0 with the output, or another exit status with a one-line error. */
public record ConsoleReply(int status, String text) {
    public static ConsoleReply of(String text) {
        return new ConsoleReply(0, text);
    }

    public static ConsoleReply json(Object value) {
        return of(JsonMapper.shared().writeValueAsString(value));
    }

    public static ConsoleReply error(CommandException why) {
        return new ConsoleReply(why.status(), String.valueOf(why.getMessage()));
    }

    public String orThrow() {
        if (status != 0) {
            throw new CommandException(status, TerminalText.line(text));
        }
        return text;
    }

    public <T> T as(Class<T> type) {
        return JsonMapper.shared().readValue(orThrow(), type);
    }
}
