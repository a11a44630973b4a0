package dev.collectives.app.console;

import dev.collectives.internal.tooling.ReportQuery;
import org.jspecify.annotations.Nullable;

/**
 * A command's request to a node: either a view, which that node renders alone, or a job, which all ranks run.
 *
 * @param job the name of a job bean that returns a {@link ConsoleReply}
 */
public record ConsoleRequest(
        @Nullable ReportQuery view,
        @Nullable String job,
        @Nullable Object argument) {
    public static ConsoleRequest of(ReportQuery view) {
        return new ConsoleRequest(view, null, null);
    }

    public static ConsoleRequest job(String name, @Nullable Object argument) {
        return new ConsoleRequest(null, name, argument);
    }
}
