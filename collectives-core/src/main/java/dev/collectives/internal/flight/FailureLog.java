package dev.collectives.internal.flight;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.wire.GroupLog;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs the flight record when a group fails in a call. Each rank logs its own latest calls, and the lowest rank that is
 * not at fault logs the diagnosis.
 */
public final class FailureLog {
    private static final Logger LOG = LoggerFactory.getLogger("dev.collectives.FlightRecorder");
    private static final int LOGGED_CALLS = 4;

    private final Supplier<Optional<List<RankSnapshot>>> gather;
    private final AtomicBoolean gathering = new AtomicBoolean();

    public FailureLog(Supplier<Optional<List<RankSnapshot>>> gather) {
        this.gather = gather;
    }

    /** Runs under the engine's lock. It logs this rank's calls at once, because the process may be about to end. */
    public void failed(GroupState group) {
        GroupLog log = group.snapshot(LOGGED_CALLS, group.engine().ticker().nanos());
        CollectiveException failure = requireNonNull(group.failure());
        boolean inCall = !log.calls().isEmpty() && log.calls().getLast().state() == GroupLog.State.FAILED;
        boolean isLoss = failure instanceof PeerFailedException;
        // A loss fails every group, and so does a recovery. A group that was idle has nothing to report.
        boolean wasIdle = !inCall && (isLoss || failure.getClass() == CollectiveException.class);
        if (!LOG.isWarnEnabled() || wasIdle) {
            return;
        }
        LOG.warn(
                "{}. The last calls of rank {}: {}",
                log.failure(),
                log.rank(),
                log.calls().stream()
                        .map(call -> "#%d %s by %s, %d ms"
                                .formatted(
                                        call.sequence(), call.signature(), call.algorithm(), call.nanos() / 1_000_000))
                        .collect(Collectors.joining("; ")));
        List<Integer> atFault = failure.ranks();
        if (log.size() > 1
                && IntStream.range(0, log.rank()).allMatch(atFault::contains)
                && !atFault.contains(log.rank())
                && gathering.compareAndSet(false, true)) {
            group.engine().ticker().scheduler().execute(() -> logDiagnosis(log));
        }
    }

    private void logDiagnosis(GroupLog failed) {
        try {
            gather.get()
                    .map(Diagnosis::of)
                    .map(findings -> findings.stream()
                            .filter(finding -> !finding.equals(failed.failure()))
                            .toList())
                    .filter(findings -> !findings.isEmpty())
                    .ifPresent(findings -> LOG.warn(
                            "The flight record after group '{}' failed: {}",
                            failed.name(),
                            String.join("; ", findings)));
        } finally {
            gathering.set(false);
        }
    }
}
