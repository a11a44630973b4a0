package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.transport.Port;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.Deliberation;
import dev.collectives.internal.wire.Deliberation.Purpose;
import dev.collectives.internal.wire.Outcome;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a group's {@link Agreement}s: it supplies the clock, resends messages, enforces the deadline, and excludes this
 * rank if its side has no majority.
 */
public final class Council extends Task {
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** How long to look for proof that lost ranks are dead, before they count against this side's majority. */
    private static final long INQUEST_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** The decision, and the channels that were reserved for the successor group. */
    public record Result(Outcome outcome, Port port) {}

    /**
     * One Paxos instance. It outlives a call that times out, because what this rank has accepted may have become the
     * decision.
     */
    private record Sitting(Agreement agreement, Port port) {}

    private record Motion(String call, Purpose purpose, Agreement.Draft draft) {}

    private final Transport transport;
    private final Members members;
    private final Channels channels;
    private final Voters voters;
    private final Supervisor supervisor;

    private int round;
    private @Nullable Sitting sitting;
    private @Nullable Motion motion;
    private @Nullable Result result;
    private @Nullable Verdict exclusion;
    private long lastMajorityAt;

    public Council(Transport transport, Members members, Channels channels, Supervisor supervisor) {
        this.transport = transport;
        this.members = members;
        this.channels = channels;
        this.supervisor = supervisor;
        voters = new TeamVoters(transport, members, channels, supervisor);
    }

    public void convene(String call, Purpose purpose, Agreement.Draft draft, long timeoutNanos) {
        if (exclusion != null) {
            throw exclusion.toException();
        }
        if (sitting == null) {
            Port port = transport.newPort();
            sitting = new Sitting(new Agreement(voters, round, port.number()), port);
        }
        motion = new Motion(call, purpose, draft);
        submitted(timeoutNanos);
        lastMajorityAt = System.nanoTime();
        step(lastMajorityAt, true);
    }

    public Result result() {
        requireSuccess();
        return requireNonNull(result);
    }

    public void received(int sender, Deliberation message) {
        if (sitting != null && motion != null) {
            sitting.agreement.received(sender, message);
            step(System.nanoTime(), false);
        }
    }

    public void watch(long now) {
        if (motion != null && isDueForProbe(waited(now), REPEAT_NANOS)) {
            step(now, true);
        }
    }

    /** Steps again, because the coordinator or the majority may have changed. */
    public void noteAbsence() {
        if (motion != null) {
            step(System.nanoTime(), false);
        }
    }

    /** Fails the pending agreement, if there is one, because of an event on this rank. */
    public void adjourn(String what, @Nullable Throwable cause) {
        if (motion != null) {
            end(verdict(
                    Verdict.Kind.ABORTED,
                    List.of(members.rank()),
                    members.describe(members.rank()) + " " + what,
                    cause));
        }
    }

    public void close() {
        if (sitting != null) {
            sitting.port.close();
        }
    }

    private void step(long now, boolean repeat) {
        Sitting held = requireNonNull(sitting);
        Motion moved = requireNonNull(motion);
        if (repeat) {
            members.others().forEach(channels::watch);
        }
        held.agreement.step(moved.purpose, moved.draft, repeat);
        lastMajorityAt = voters.haveMajority() ? now : lastMajorityAt;
        Outcome outcome = held.agreement.decision().orElse(null);
        if (voters.isAbsent(members.rank())) {
            exclude(List.of(members.rank()), "this rank is out, since the others have given it up");
        } else if (isMoot(moved)) {
            end(supervisor.verdict());
        } else if (outcome != null) {
            channels.port().remember(new Deliberation.Decision(round++, outcome));
            result = new Result(outcome, held.port);
            sitting = null;
            end(null);
        } else if (now - lastMajorityAt > INQUEST_NANOS) {
            excludeAsMinority();
        } else if (waited(now) >= timeoutNanos()) {
            List<Integer> late = held.agreement.awaited();
            end(verdict(
                    Verdict.Kind.TIMEOUT,
                    late,
                    "after %s, it still waits for %s"
                            .formatted(
                                    DurationText.of(timeoutNanos()),
                                    late.isEmpty() ? "a decision" : members.describe(late)),
                    null));
        }
    }

    /** A job that has failed on one rank can neither finish nor grow. */
    private boolean isMoot(Motion moved) {
        Verdict broken = supervisor.verdict();
        return (moved.purpose == Purpose.FINISH || moved.purpose == Purpose.GROW)
                && broken != null
                && broken.kind() == Verdict.Kind.ABORTED;
    }

    private void excludeAsMinority() {
        List<Integer> unheard = members.others()
                .filter(rank -> voters.isAbsent(rank) && !voters.isExcused(rank))
                .boxed()
                .toList();
        exclude(
                unheard,
                "ranks %s have no majority, so this rank is out. The rest may be carrying on elsewhere: %s cannot be reached, but nothing proves a death"
                        .formatted(voters.present().boxed().toList(), members.describe(unheard)));
    }

    /**
     * Exclusion is permanent. On a retry, this rank would count restarted peers as dead, win a majority, and form a
     * second world.
     */
    private void exclude(List<Integer> ranks, String problem) {
        exclusion = verdict(Verdict.Kind.PEER_FAILED, ranks, problem, null);
        end(exclusion);
    }

    private Verdict verdict(Verdict.Kind kind, List<Integer> ranks, String problem, @Nullable Throwable cause) {
        return Verdict.of(kind, ranks, members.name(), "at " + requireNonNull(motion).call, problem, cause);
    }

    private void end(@Nullable Verdict failure) {
        motion = null;
        complete(failure);
    }

    @Override
    public long bytes() {
        return 0;
    }

    @Override
    public boolean isReachable() {
        return true;
    }
}
