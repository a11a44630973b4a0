package dev.collectives.internal.bootstrap;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTimeoutException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says why a join failed and how to fix it. Both parts are in the exception's message, so they survive rethrowing. */
public record JoinFailure(String problem, String fix) {
    private static final String MESSAGE = "Cannot join the world. %s Fix: %s";
    private static final Pattern PARTS = Pattern.compile(MESSAGE.formatted("(.*)", "(.*)"), Pattern.DOTALL);

    /** Parses the exception's message. Returns empty if the exception is not about a join. */
    public static Optional<JoinFailure> of(CollectiveException exception) {
        Matcher parts = PARTS.matcher(String.valueOf(exception.getMessage()));
        return parts.find() ? Optional.of(new JoinFailure(parts.group(1), parts.group(2))) : Optional.empty();
    }

    public CollectiveException toException(List<Integer> ranks, @Nullable Throwable cause) {
        return new CollectiveException(message(), ranks, cause);
    }

    public CollectiveMismatchException toMismatch() {
        return new CollectiveMismatchException(message(), List.of());
    }

    public CollectiveTimeoutException toTimeout(List<Integer> missing) {
        return new CollectiveTimeoutException(message(), missing);
    }

    String message() {
        return MESSAGE.formatted(problem, fix);
    }
}
