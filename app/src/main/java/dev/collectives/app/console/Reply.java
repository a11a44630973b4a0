package dev.collectives.app.console;

import dev.collectives.app.cli.CommandException;
import dev.collectives.internal.inspect.Table;
import tools.jackson.databind.json.JsonMapper;

/** A node's answer: status 0 with the output, or another exit status with a one-line error. */
public record Reply(int status, String text) {
    public static Reply of(String text) {
        return new Reply(0, text);
    }

    public static Reply json(Object value) {
        return of(JsonMapper.shared().writeValueAsString(value));
    }

    public static Reply refusal(CommandException why) {
        return new Reply(why.status(), String.valueOf(why.getMessage()));
    }

    public String orThrow() {
        if (status != 0) {
            throw new CommandException(status, Table.plain(text.replace('\n', ' ')));
        }
        return text;
    }

    public <T> T as(Class<T> type) {
        return JsonMapper.shared().readValue(orThrow(), type);
    }
}
