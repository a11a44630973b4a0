package dev.collectives.internal.hazelcast.rendezvous;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.EmbeddedMember;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.member.Venue;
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
    private final Venue venue;
    private final Lookout lookout = new Lookout();
    private final Departures departures = new Departures();
    private volatile @Nullable Visit visit;
    private boolean closed;

    private HazelcastDiscovery(JoinSettings settings, Venue venue) {
        this.settings = settings;
        this.venue = venue;
    }

    /** Returns a discovery that starts its own member when it joins, and stops that member when it closes. */
    public static HazelcastDiscovery embedded(JoinSettings settings, MemberSettings member) {
        return new HazelcastDiscovery(settings, new EmbeddedMember(settings, member));
    }

    /** Returns a discovery that uses one map of the given member or client, which it neither closes nor configures. */
    public static HazelcastDiscovery through(HazelcastInstance hazelcast, JoinSettings settings) {
        return new HazelcastDiscovery(settings, () -> hazelcast);
    }

    @Override
    public Roster join(MemberRecord self) {
        Admission.requireSmallEnough(self, settings);
        Ticket ticket = Ticket.first(self, settings);
        Attendance attendance = new Attendance(settings, ticket);
        Visit started = start(new Visit(venue, settings, ticket, attendance, lookout, departures));
        try {
            return await(started, attendance);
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
    public boolean seat(Roster roster) {
        Visit current = visit;
        return current != null && current.seat(roster);
    }

    @Override
    public List<Spare> spares() {
        return lookout.spares();
    }

    @Override
    public void wantSpares(boolean urgently) {
        boolean sooner = urgently && !lookout.isUrgent();
        lookout.setUrgent(urgently);
        Visit current = visit;
        if (sooner && current != null) {
            current.nudge();
        }
    }

    @Override
    public void onDeparture(Runnable hint) {
        departures.add(hint);
    }

    @Override
    public void close() {
        Visit current;
        synchronized (this) {
            closed = true;
            current = visit;
        }
        if (current != null) {
            current.end();
            current.awaitEnd();
        }
    }

    /**
     * Waits for the join. A rank that arrives just before the timeout or an interrupt still counts, because the world
     * that assigned it has been told that it was accepted.
     */
    private Roster await(Visit started, Attendance attendance) throws ExecutionException {
        Future<Roster> roster = started.roster();
        while (!roster.isDone()) {
            try {
                return roster.get(NANOSECONDS.convert(attendance.timeLeft()), NANOSECONDS);
            } catch (TimeoutException e) {
                if (!attendance.timeLeft().isPositive() && started.giveUp()) {
                    throw attendance.timeout(venue.describeSearch());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                if (started.giveUp()) {
                    throw new CollectiveException("Interrupted while joining the world", List.of(), e);
                }
            }
        }
        return switch (roster.state()) {
            case SUCCESS -> roster.resultNow();
            case FAILED -> throw new ExecutionException(roster.exceptionNow());
            case CANCELLED, RUNNING -> throw closedEarly();
        };
    }

    private synchronized Visit start(Visit first) {
        if (closed) {
            throw closedEarly();
        }
        if (visit != null) {
            throw new IllegalStateException("A discovery joins only once");
        }
        visit = first;
        first.start();
        return first;
    }

    private static CollectiveException closedEarly() {
        return new CollectiveException("Closed before the world had formed", List.of());
    }
}
