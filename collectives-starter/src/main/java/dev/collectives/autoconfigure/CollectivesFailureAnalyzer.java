package dev.collectives.autoconfigure;

import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.ucx.UcxSetupException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Prints the cause and the fix, in place of a stack trace, for a failure that the user can correct. */
final class CollectivesFailureAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        FailureAnalysis analysis = switch (failure) {
            case InvalidPropertyException e -> new FailureAnalysis(e.problem(), e.fix(), e);
            case UcxSetupException e -> new FailureAnalysis(e.problem(), e.fix(), e);
            case CollectiveException e ->
                JoinFailure.of(e)
                        .map(join -> new FailureAnalysis(join.problem(), join.fix(), e))
                        .orElse(null);
            default -> null;
        };
        Throwable cause = failure.getCause();
        return analysis == null && cause != null ? analyze(cause) : analysis;
    }
}
