package dev.collectives.internal.elastic;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ElasticJob;
import dev.collectives.ElasticRunner;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.group.ArgumentBinder;
import dev.collectives.internal.group.Group;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a job repeatedly, with a recovery between runs, until the ranks agree that it has returned on all of them. */
public final class DefaultElasticRunner implements ElasticRunner {
    private final Supplier<Recovery> formed;
    private final CollectiveTemplate template;
    private final long timeoutNanos;

    /** The state of a run that ended only because its recovery timed out or a save failed. The next run resumes from it. */
    private final AtomicReference<@Nullable CommittedState<?>> suspended = new AtomicReference<>();

    public DefaultElasticRunner(Supplier<Recovery> formed, CollectiveTemplate template, long timeoutNanos) {
        this.formed = formed;
        this.template = template;
        this.timeoutNanos = timeoutNanos;
    }

    @Override
    public <S> S run(Class<S> type, Supplier<S> initial, ElasticJob<S> job) {
        ArgumentBinder.notNull(job, "job");
        Recovery recovery = formed.get();
        CommittedState<S> state = new CommittedState<>(
                ArgumentBinder.notNull(type, "type"),
                ArgumentBinder.notNull(initial, "initial state"),
                recovery,
                timeoutNanos);
        Optional.ofNullable(suspended.getAndSet(null)).ifPresent(state::resume);
        try {
            return recovery.whileElasticJobRuns(() -> repeat(job, state));
        } catch (Checkpoints.SaveException e) {
            suspended.set(state);
            throw e;
        } catch (RuntimeException | Error e) {
            state.salvage();
            throw e;
        }
    }

    private <S> S repeat(ElasticJob<S> job, CommittedState<S> state) {
        while (true) {
            S result;
            try {
                state.synchronize();
                result = job.run(template, state);
                state.finish();
            } catch (Checkpoints.SaveException e) {
                throw e;
            } catch (Throwable thrown) {
                if (state.isGrowing()) {
                    recover(Purpose.GROW, state);
                } else {
                    recoverFrom(thrown, state);
                }
                continue;
            }
            // This rank cannot return yet. The last call may have failed on another rank, which then needs this one to
            // recover.
            if (!recover(state.isGrowing() ? Purpose.GROW : Purpose.FINISH, state)) {
                return result;
            }
        }
    }

    private boolean recover(Purpose purpose, CommittedState<?> state) {
        try {
            return formed.get().recover(purpose);
        } catch (CollectiveTimeoutException e) {
            suspended.set(state);
            throw e;
        } catch (CollectiveException e) {
            leaveIfStopping(e);
            throw e;
        }
    }

    private void recoverFrom(Throwable thrown, CommittedState<?> state) {
        GroupMembers before = world().members();
        if (leaveIfStopping(thrown)) {
            throw unchecked(thrown);
        }
        if (mayBeRankLoss(thrown)) {
            try {
                recover(Purpose.RECOVER, state);
            } catch (RuntimeException e) {
                e.addSuppressed(thrown);
                throw e;
            }
        }
        // With the same ranks, the job would only fail the same way again.
        if (world().members().incarnationIds().equals(before.incarnationIds())) {
            Engine engine = world().engine();
            engine.runLocked(() -> engine.groups()
                    .forEach(groupState -> groupState.abort("failed in its elastic job with " + thrown, thrown)));
            throw unchecked(thrown);
        }
    }

    /**
     * Leaves the world if this process is shutting down or was interrupted, so that the other ranks can go on. Returns
     * whether it is stopping.
     */
    private boolean leaveIfStopping(Throwable thrown) {
        Engine engine = world().engine();
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        boolean stopping = engine.isClosing() || Thread.currentThread().isInterrupted();
        if (stopping && world().members().size() > 1) {
            engine.runLocked(() -> engine.groups().forEach(GroupState::leave));
        }
        return stopping;
    }

    /**
     * Returns whether a lost rank could have caused this. A timeout counts, because a call's deadline may pass before a
     * stopped rank is evicted. So does an interrupt, because the interrupted rank leaves.
     */
    private static boolean mayBeRankLoss(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(100)
                .anyMatch(cause -> cause instanceof PeerFailedException
                        || cause instanceof CollectiveTimeoutException
                        || (cause instanceof CollectiveException && cause.getCause() instanceof InterruptedException));
    }

    private RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime
                ? runtime
                : new CollectiveException(
                        "The job failed with " + thrown,
                        List.of(world().members().rank()),
                        thrown);
    }

    private Group world() {
        return formed.get().current().world();
    }
}
