package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.GroupChannels;
import dev.collectives.internal.transport.Transport;
import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.Outcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a group's {@link Agreement}s: it supplies the clock, resends messages, enforces the deadline, and excludes this
 * rank if its side has no majority.
 */
public final class ConsensusDriver extends Task {

    /** The decision, and the channels that were reserved for the successor group. */
    public record Result(Outcome outcome, GroupChannels channels) {}

    /**
     * One Paxos instance. It outlives a call that times out, because what this rank has accepted may have become the
     * decision.
     */
    private record Instance(Agreement agreement, GroupChannels channels) {}

    private final Transport transport;
    private final DecisionLog decisions;
    private final GroupMembers members;
    private final RankChannels channels;
    private final GroupMembershipView view;
    private final Watchdog watchdog;
    private final Ticker ticker;

    private int round;
    private @Nullable Instance instance;
    private @Nullable AgreementRequest request;
    private @Nullable Result result;
    private @Nullable GroupFailure exclusion;
    private long lastMajorityAt;

    /** When the notice to the lost ranks began: at this rank's proposal, which names them to all, or at a later loss. */
    private long noticeSince;

    private int lostAtNotice;

    public ConsensusDriver(
            Transport transport,
            DecisionLog decisions,
            GroupMembers members,
            RankChannels channels,
            Watchdog watchdog,
            Ticker ticker) {
        this.transport = transport;
        this.decisions = decisions;
        this.members = members;
        this.channels = channels;
        this.watchdog = watchdog;
        this.ticker = ticker;
        view = new GroupMembershipView(transport, members, channels, watchdog);
    }

    public void start(AgreementRequest next, long timeoutNanos) {
        if (exclusion != null) {
            throw exclusion.toException();
        }
        if (instance == null) {
            GroupChannels nextChannels = transport.newGroupChannels();
            instance = new Instance(
                    new Agreement(view, round, nextChannels.contextId(), this::noticeIsOver), nextChannels);
        }
        request = next;
        markPending(timeoutNanos);
        lastMajorityAt = ticker.nanos();
        try {
            step(lastMajorityAt, true);
        } catch (Throwable thrown) {
            end(null);
            throw thrown;
        }
    }

    public Result result() {
        requireSuccess();
        return requireNonNull(result);
    }

    public void received(int sender, ConsensusMessage message) {
        if (instance != null && request != null) {
            instance.agreement.received(sender, message);
            step(ticker.nanos(), false);
        }
    }

    public void checkDeadline(long now) {
        if (request != null && isDueForProbe(waited(now), Timeouts.CONSENSUS_RESEND_INTERVAL.toNanos())) {
            step(now, true);
        } else if (request != null && requireNonNull(instance).agreement.hasProposed()) {
            // A probe may have proved the death for which the decision waits.
            step(now, false);
        }
    }

    /** Steps again, because the coordinator or the majority may have changed. */
    public void onPeerGone() {
        if (request != null) {
            step(ticker.nanos(), false);
        }
    }

    /** Fails the pending agreement, if there is one, because of an event on this rank. */
    public void cancel(String what, @Nullable Throwable cause) {
        if (request != null) {
            end(newFailure(
                    GroupFailure.Kind.ABORTED,
                    List.of(members.rank()),
                    members.describe(members.rank()) + " " + what,
                    cause));
        }
    }

    /** Fails the pending agreement, if there is one, without allocating. */
    public void abandon(GroupFailure failure) {
        if (request != null) {
            end(failure);
        }
    }

    public void close() {
        if (instance != null) {
            instance.channels.close();
        }
    }

    private void step(long now, boolean resend) {
        Instance running = requireNonNull(instance);
        AgreementRequest pending = requireNonNull(request);
        if (resend) {
            members.others().forEach(channels::monitor);
        }
        if (!running.agreement.hasProposed() || lostAtNotice != view.lost().size()) {
            noticeSince = now;
            lostAtNotice = view.lost().size();
        }
        running.agreement.step(pending.purpose(), pending.chooser(), resend);
        lastMajorityAt = view.hasMajority() ? now : lastMajorityAt;
        Outcome outcome = running.agreement.decision().orElse(null);
        if (view.isAbsent(members.rank())) {
            exclude(List.of(members.rank()), "this rank is out, since the others have given it up");
        } else if (pending.endsOnAbort() && isAborted()) {
            end(watchdog.agreedFailure());
        } else if (outcome != null) {
            result = new Result(outcome, running.channels);
            decisions.add(channels.groupChannels().contextId(), new ConsensusMessage.Decision(round, outcome));
            round++;
            instance = null;
            end(null);
        } else if (now - lastMajorityAt > Timeouts.DEATH_PROOF.toNanos()) {
            excludeAsMinority();
        } else if (waited(now) - noticeNanos() >= timeoutNanos()) {
            List<Integer> late = running.agreement.awaitedRanks();
            end(newFailure(
                    GroupFailure.Kind.TIMEOUT,
                    late,
                    "after %s, it still waits for %s"
                            .formatted(
                                    DurationText.of(timeoutNanos()),
                                    late.isEmpty() ? "a decision" : members.describe(late)),
                    null));
        }
    }

    private boolean noticeIsOver() {
        return ticker.nanos() - noticeSince >= noticeNanos();
    }

    private long noticeNanos() {
        return view.hasLostRankThatMayRun() ? Timeouts.EXCLUSION_NOTICE.toNanos() : 0;
    }

    private boolean isAborted() {
        GroupFailure failure = watchdog.agreedFailure();
        return failure != null && failure.kind() == GroupFailure.Kind.ABORTED;
    }

    private void excludeAsMinority() {
        List<Integer> unreachable = view.voters().filter(view::isAbsent).boxed().toList();
        exclude(
                unreachable,
                "ranks %s have no majority, so this rank is out. The rest may be carrying on elsewhere: %s cannot be reached, but nothing proves a death"
                        .formatted(view.present().boxed().toList(), members.describe(unreachable)));
    }

    /**
     * Exclusion is permanent. On a retry, this rank would count restarted peers as dead, win a majority, and form a
     * second world.
     */
    private void exclude(List<Integer> ranks, String problem) {
        exclusion = newFailure(GroupFailure.Kind.PEER_FAILED, ranks, problem, null);
        end(exclusion);
    }

    private GroupFailure newFailure(
            GroupFailure.Kind kind, List<Integer> ranks, String problem, @Nullable Throwable cause) {
        return GroupFailure.of(
                kind, ranks, members.name(), "at " + requireNonNull(request).call(), problem, cause);
    }

    private void end(@Nullable GroupFailure failure) {
        request = null;
        complete(failure);
    }

    @Override
    public long bytes() {
        return 0;
    }

    @Override
    public boolean buffersAreOpen() {
        return true;
    }
}
