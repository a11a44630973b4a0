package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.EmbeddedMember;
import dev.collectives.internal.hazelcast.member.HazelcastProvider;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Joins one world through Hazelcast, once. Any Hazelcast call can block, so a {@link RendezvousSession} makes them all
 * on its own thread.
 */
public final class HazelcastDiscovery implements Discovery {
    private final JoinSettings settings;
    private final HazelcastProvider provider;
    private final SpareWatcher spareWatcher;
    private final MemberRemovedListener removalListener = new MemberRemovedListener();
    private volatile @Nullable RendezvousSession session;

    @GuardedBy("this")
    private boolean closed;

    private HazelcastDiscovery(JoinSettings settings, HazelcastProvider provider) {
        this.settings = settings;
        this.provider = provider;
        spareWatcher = new SpareWatcher(settings.ticker());
    }

    /** Returns a discovery that starts its own member when it joins, and stops that member when it closes. */
    public static HazelcastDiscovery embedded(JoinSettings settings, MemberSettings member) {
        return new HazelcastDiscovery(settings, new EmbeddedMember(settings, member));
    }

    /** Returns a discovery that uses one map of the given member or client, which it neither closes nor configures. */
    public static HazelcastDiscovery using(HazelcastInstance hazelcast, JoinSettings settings) {
        return new HazelcastDiscovery(settings, () -> hazelcast);
    }

    @Override
    public Membership join(MemberRecord self) {
        JoinValidator.checkRecordSize(self, settings);
        Registration registration = Registration.initial(self, settings);
        JoinProgress progress = new JoinProgress(settings, registration);
        RendezvousSession started =
                start(new RendezvousSession(provider, settings, registration, progress, spareWatcher, removalListener));
        try {
            return await(started, progress);
        } catch (CancellationException e) {
            throw closedEarly();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof CollectiveException known
                    ? known
                    : new JoinFailure(
                                    "Hazelcast failed: %s.".formatted(e.getCause()),
                                    "Set logging.level.com.hazelcast=debug to see why.")
                            .toException(List.of(), e.getCause());
        }
    }

    @Override
    public boolean assignRank(Membership membership) {
        RendezvousSession current = session;
        return current != null && current.assignRank(membership);
    }

    @Override
    public List<Spare> spares() {
        return spareWatcher.spares();
    }

    @Override
    public void setSparesNeeded(boolean needed) {
        boolean sooner = needed && !spareWatcher.isUrgent();
        spareWatcher.setUrgent(needed);
        RendezvousSession current = session;
        if (sooner && current != null) {
            current.wakeUp();
        }
    }

    @Override
    public void onDeparture(Runnable callback) {
        removalListener.add(callback);
    }

    @Override
    public void close() {
        RendezvousSession current;
        synchronized (this) {
            closed = true;
            current = session;
        }
        if (current != null) {
            current.stop();
            current.awaitStop();
        }
    }

    /**
     * Waits for the join. A rank that arrives just before the timeout or an interrupt still counts, because the world
     * that assigned it has been told that it was accepted.
     */
    private Membership await(RendezvousSession started, JoinProgress progress) throws ExecutionException {
        Future<Membership> membership = started.membership();
        while (!membership.isDone()) {
            try {
                long nanos = Math.min(
                        NANOSECONDS.convert(progress.timeLeft()),
                        settings.ticker().maxSleepNanos());
                return membership.get(nanos, NANOSECONDS);
            } catch (TimeoutException e) {
                if (!progress.timeLeft().isPositive() && started.cancelJoin()) {
                    throw progress.timeoutException(provider.describeSearch());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                if (started.cancelJoin()) {
                    throw new CollectiveException("Interrupted while joining the world", List.of(), e);
                }
            }
        }
        return switch (membership.state()) {
            case SUCCESS -> membership.resultNow();
            case FAILED -> throw new ExecutionException(membership.exceptionNow());
            case CANCELLED, RUNNING -> throw closedEarly();
        };
    }

    private synchronized RendezvousSession start(RendezvousSession created) {
        if (closed) {
            throw closedEarly();
        }
        if (session != null) {
            throw new IllegalStateException("A discovery joins only once");
        }
        session = created;
        created.start();
        return created;
    }

    private static CollectiveException closedEarly() {
        return new CollectiveException("Closed before the world had formed", List.of());
    }
}
