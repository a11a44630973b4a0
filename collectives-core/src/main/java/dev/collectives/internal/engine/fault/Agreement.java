package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.wire.Deliberation;
import dev.collectives.internal.wire.Deliberation.Acceptance;
import dev.collectives.internal.wire.Deliberation.Awaiting;
import dev.collectives.internal.wire.Deliberation.Ballot;
import dev.collectives.internal.wire.Deliberation.Decision;
import dev.collectives.internal.wire.Deliberation.Proposal;
import dev.collectives.internal.wire.Deliberation.Purpose;
import dev.collectives.internal.wire.Outcome;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in agreeing on a group's successor, however many ranks die meanwhile. It is single-value Paxos, with
 * the coordinator's rank as the ballot number. It does no I/O and reads no clock.
 *
 * <ol>
 *   <li>The coordinator is the lowest rank that is present. Every other rank sends it a promise.
 *   <li>Once it has the promises of all present ranks, it proposes the outcome that they accepted from the latest
 *       earlier coordinator. If there is none, it proposes a new one.
 *   <li>Once all present ranks have accepted, and they are a majority, that outcome is the decision.
 * </ol>
 *
 * <p>So every later coordinator knows any outcome that a rank may have acted on. Messages are resent until they are
 * answered, because their receiver may not have started yet. A rank that has decided answers a promise or a proposal
 * with the decision.
 */
public final class Agreement {
    private static final int NOBODY = -1;

    /** Chooses an outcome from the promises of all present ranks, by rank. It returns empty to wait longer. */
    public interface Draft {
        Optional<Outcome> of(NavigableMap<Integer, Ballot> ballots);
    }

    private final Voters voters;
    private final int round;
    private final int port;
    private final NavigableMap<Integer, Ballot> ballots = new TreeMap<>();
    private final BitSet acceptors = new BitSet();

    private int votedWith = NOBODY;
    private int acceptedFrom = NOBODY;
    private @Nullable Outcome accepted;
    private @Nullable Outcome decision;
    private List<Integer> awaited = List.of();

    /** {@code contextId} is this rank's id for the successor group. */
    public Agreement(Voters voters, int round, int port) {
        this.voters = voters;
        this.round = round;
        this.port = port;
    }

    public Optional<Outcome> decision() {
        return Optional.ofNullable(decision);
    }

    /** Returns the ranks that delay the decision, as far as this rank knows. */
    public List<Integer> awaited() {
        return awaited;
    }

    public void received(int sender, Deliberation message) {
        if (message.round() != round || (voters.isAbsent(sender) && !(message instanceof Decision))) {
            return;
        }
        switch (message) {
            case Ballot ballot -> {
                share(ballot.lost(), sender);
                if (sender > voters.self()) {
                    ballots.put(sender, ballot);
                } else {
                    votedWith = NOBODY;
                }
            }
            case Proposal proposal -> {
                share(proposal.lost(), sender);
                if (sender == chair()) {
                    accepted = proposal.outcome();
                    acceptedFrom = sender;
                    voters.send(sender, new Acceptance(round));
                }
            }
            case Awaiting awaiting -> awaited = awaiting.ranks();
            case Acceptance _ -> acceptors.set(sender);
            case Decision decided -> decision = decided.outcome();
        }
    }

    /** Sends what is due. If {@code resend} is set, it also sends again whatever is unanswered. */
    public void step(Purpose purpose, Draft draft, boolean repeat) {
        if (decision != null || voters.isAbsent(voters.self())) {
            return;
        }
        int chair = chair();
        if (chair != voters.self()) {
            if (repeat || chair != votedWith) {
                awaited = chair == votedWith ? awaited : List.of(chair);
                votedWith = chair;
                voters.send(chair, ballot(purpose));
            }
        } else if (acceptedFrom == chair) {
            seekAcceptance(repeat);
        } else if (collect(ballot(purpose), repeat) && voters.haveMajority()) {
            inherited().or(() -> draft.of(ballots)).ifPresent(this::propose);
        }
    }

    private boolean collect(Ballot own, boolean repeat) {
        ballots.put(voters.self(), own);
        ballots.keySet().removeIf(voters::isAbsent);
        return heardFromAll(ballots::containsKey, () -> own, repeat);
    }

    private Optional<Outcome> inherited() {
        return ballots.values().stream()
                .max(Comparator.comparingInt(Ballot::acceptedFrom))
                .map(Ballot::accepted);
    }

    private void propose(Outcome outcome) {
        accepted = outcome;
        acceptedFrom = voters.self();
        acceptors.set(voters.self());
        seekAcceptance(true);
    }

    private void seekAcceptance(boolean repeat) {
        Outcome outcome = requireNonNull(accepted);
        if (heardFromAll(acceptors::get, () -> new Proposal(round, voters.lost(), outcome), repeat)
                && voters.haveMajority()) {
            decision = outcome;
            others().forEach(rank -> voters.send(rank, new Decision(round, outcome)));
        }
    }

    private boolean heardFromAll(IntPredicate heard, Supplier<Deliberation> request, boolean repeat) {
        awaited = others().filter(heard.negate()).boxed().toList();
        if (repeat) {
            Deliberation asking = request.get();
            others().forEach(rank -> voters.send(rank, heard.test(rank) ? new Awaiting(round, awaited) : asking));
        }
        return awaited.isEmpty();
    }

    /**
     * Adopts the sender's losses. Two ranks that cannot talk must not both be in the next group, and all must pick the
     * same coordinator until then.
     */
    private void share(List<Integer> lost, int sender) {
        lost.stream()
                .filter(rank -> rank >= 0 && rank < voters.size() && rank != voters.self())
                .forEach(rank -> voters.giveUp(rank, sender));
    }

    private Ballot ballot(Purpose purpose) {
        return new Ballot(round, voters.lost(), purpose, port, acceptedFrom, accepted);
    }

    private int chair() {
        return voters.present().findFirst().orElse(NOBODY);
    }

    private IntStream others() {
        return voters.present().filter(rank -> rank != voters.self());
    }
}
