package dev.collectives.internal.group;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ElasticJob;
import dev.collectives.ElasticRunner;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.wire.Deliberation.Purpose;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Enters a job again and again, with a recovery in between, until the ranks agree that it has returned on all. */
record ElasticLoop(Supplier<Recovery> formed, CollectiveTemplate template, long timeoutNanos) implements ElasticRunner {
    @Override
    public <S> S run(Class<S> type, Supplier<S> initial, ElasticJob<S> job) {
        Arguments.present(job, "job");
        Recovery recovery = formed.get();
        CommittedState<S> state = new CommittedState<>(
                Arguments.present(type, "type"), Arguments.present(initial, "initial state"), recovery, timeoutNanos);
        while (true) {
            S result;
            try {
                state.synchronize();
                result = job.run(template, state);
            } catch (Throwable thrown) {
                if (state.isGrowing()) {
                    recovery.renew(Purpose.GROW);
                } else {
                    recoverFrom(thrown, recovery);
                }
                continue;
            }
            // A rank whose last call failed needs those whose last call did not.
            if (!recovery.renew(state.isGrowing() ? Purpose.GROW : Purpose.FINISH)) {
                return result;
            }
        }
    }

    private void recoverFrom(Throwable thrown, Recovery recovery) {
        Epoch broken = recovery.current();
        if (!mayBeLoss(thrown) || broken.world().engine().isClosed()) {
            template.abort(thrown);
            throw unchecked(thrown, broken);
        }
        try {
            recovery.renew(Purpose.RECOVER);
        } catch (RuntimeException e) {
            e.addSuppressed(thrown);
            throw e;
        }
        // With the same ranks, the job would only fail the same way again.
        if (recovery.current()
                .world()
                .members()
                .tokens()
                .equals(broken.world().members().tokens())) {
            template.abort(thrown);
            throw unchecked(thrown, broken);
        }
    }

    /** A call's deadline may pass before a stopped rank is given up. */
    private static boolean mayBeLoss(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(100)
                .anyMatch(cause -> cause instanceof PeerFailedException || cause instanceof CollectiveTimeoutException);
    }

    private static RuntimeException unchecked(Throwable thrown, Epoch epoch) {
        if (thrown instanceof Error error) {
            throw error;
        }
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return thrown instanceof RuntimeException runtime
                ? runtime
                : new CollectiveException(
                        "The job failed with " + thrown,
                        List.of(epoch.world().members().rank()),
                        thrown);
    }
}
