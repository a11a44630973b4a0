package dev.collectives.app.console;

import dev.collectives.internal.inspect.ViewRequest;
import org.jspecify.annotations.Nullable;

/**
 * What a command asks of a node: a view, which that node gives by itself, or else a job for all ranks.
 *
 * @param job the name of a bean that returns a {@link Reply}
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
