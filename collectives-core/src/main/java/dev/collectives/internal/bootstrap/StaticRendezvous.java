package dev.collectives.internal.bootstrap;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveException;
import dev.collectives.internal.config.InvalidPropertyException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.MemberRecord;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/**
 * Forms a world whose processes know their ranks, by one exchange of entries. Nothing stays behind for a process to
 * find later, so such a world can shrink but has no spares. The join's deadline runs from the creation of this object.
 */
public final class StaticRendezvous {
    private final JoinSettings settings;
    private final int rank;
    private final EntryExchange exchange;

    /** Comes before the end of the join timeout, because it takes time to agree on a failure and to disconnect. */
    private final Deadline deadline;

    /** The least time that the ranks get to reach each other, if their exchange ends just before the deadline. */
    private final Duration minBarrier;

    private StaticRendezvous(JoinSettings settings, EntryExchange exchange) {
        this.settings = settings;
        this.exchange = exchange;
        rank = requireNonNull(settings.rank());
        Duration reserve = Collections.min(List.of(settings.timeout().dividedBy(4), Timeouts.JOIN_RESERVE));
        deadline = Deadline.after(settings.timeout().minus(reserve), settings.ticker());
        minBarrier = reserve.dividedBy(5).plusMillis(1);
    }

    public static StaticRendezvous at(InetSocketAddress coordinator, JoinSettings settings) {
        if (settings.rank() == null) {
            throw new InvalidPropertyException(
                    "collectives.cluster.rank is not set, and ranks that meet at a coordinator must know theirs.",
                    "Give each process its own collectives.cluster.rank, or start them with ./collectives launch, srun or mpirun.");
        }
        return new StaticRendezvous(settings, new Coordinator(coordinator, settings));
    }

    public static StaticRendezvous through(Bootstrap bootstrap, JoinSettings settings) {
        return new StaticRendezvous(settings, new BootstrapExchange(bootstrap, settings));
    }

    /** Returns the address on which this rank listens: the one that is set, or else the one that reaches the coordinator. */
    public InetAddress bindAddress(Settings properties) {
        try {
            return !properties.hasBindAddress() && exchange instanceof Coordinator coordinator
                    ? coordinator.localAddress(deadline)
                    : properties.bindAddress(deadline);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Runs this rank's start. If that throws, the other ranks are told why, so that they do not wait for it. */
    public <T> T startOrTellOthers(Supplier<T> start) {
        try {
            return start.get();
        } catch (RuntimeException | LinkageError e) {
            tellOthers(e);
            throw e;
        }
    }

    /** Sends a failure as this rank's entry. The wait is short, because the user should see the failure soon. */
    private void tellOthers(Throwable failure) {
        String reason = requireNonNullElse(failure.getMessage(), "");
        JoinEntry entry =
                new JoinEntry(rank, settings.size(), new byte[0], reason.isBlank() ? failure.toString() : reason);
        try {
            exchange.allGather(entry, deadline.atMost(Timeouts.JOIN_FAILURE_NOTICE));
        } catch (CollectiveException expected) {
            // An exchange with a failure in it ends in a refusal, and the caller throws the failure itself.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Makes the exchange of a world of one, which shows if the others expect a larger one. */
    public void confirmAlone() {
        exchange(new JoinEntry(rank, 1, new byte[0], ""));
    }

    /** Returns the time that the ranks have to reach each other after the exchange. */
    public Duration timeLeft() {
        return Collections.max(List.of(deadline.remaining(), minBarrier));
    }

    public Discovery discovery() {
        return new FixedDiscovery(this::join);
    }

    private Membership join(MemberRecord self) {
        JoinEntry own = new JoinEntry(rank, settings.size(), self.encode(), "");
        if (own.record().length > settings.recordBytes()) {
            CollectiveException failure =
                    own.conflictWith(settings).orElseThrow().toException();
            tellOthers(failure);
            throw failure;
        }
        List<JoinEntry> entries = exchange(own);
        entries.forEach(entry -> entry.conflictWith(settings).ifPresent(refusal -> {
            throw refusal.toException();
        }));
        // A record has a random id, so finding this one also proves that the entries are not from an earlier join.
        if (entries.size() != settings.size()
                || !Arrays.equals(entries.get(rank).record(), own.record())) {
            throw JoinRefusal.duplicate(rank).toException();
        }
        return new Membership(
                rank,
                entries.stream()
                        .map(entry -> MemberRecord.decode(entry.record()))
                        .toList());
    }

    private List<JoinEntry> exchange(JoinEntry own) {
        try {
            return exchange.allGather(own, deadline);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    private static CollectiveException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new CollectiveException("Interrupted while the world was forming", List.of(), cause);
    }
}
