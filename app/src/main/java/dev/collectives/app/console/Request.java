package dev.collectives.app.console;

import dev.collectives.internal.inspect.ViewRequest;
import org.jspecify.annotations.Nullable;

/**
 * A command's request to a node: either a view, which that node renders alone, or a job, which all ranks run.
 *
 * @param job the name of a job bean that returns a {@link ConsoleReply}
 */
public record Request(
        @Nullable ViewRequest view,
        @Nullable String job,
        @Nullable Object argument) {
    public static Request of(ViewRequest view) {
        return new Request(view, null, null);
    }

    public static Request job(String name, @Nullable Object argument) {
        return new Request(null, name, argument);
    }
}
