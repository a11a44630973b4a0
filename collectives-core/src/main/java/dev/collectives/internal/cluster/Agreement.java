package dev.collectives.internal.cluster;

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
 * One rank's part in agreeing on what follows a group, however many die meanwhile. It is Paxos for one value, with ranks
 * as ballot numbers, and it does no I/O and reads no clock.
 *
 * <ol>
 *   <li>The chair is the lowest rank that is present. Every other sends it a ballot.
 *   <li>With the ballots of all that are present, it proposes the outcome that they accepted from the latest chair before it, or if
 *       there is none, a new one.
 *   <li>Once all that are present have accepted, and they are a majority, that is the decision.
 * </ol>
 *
 * So an outcome that anyone may have acted on is known to every later chair. Messages are repeated until they are
 * answered, since their receiver may not have begun. One that has decided answers any with the decision.
 */
public final class Agreement {
    private static final int NOBODY = -1;

    /** Drafts an outcome from the ballots of all that are present, by rank; or none, to wait a while longer. */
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

    /** {@code port} is this rank's number for the next group. */
    public Agreement(Voters voters, int round, int port) {
        this.voters = voters;
        this.round = round;
        this.port = port;
    }

    public Optional<Outcome> decision() {
        return Optional.ofNullable(decision);
    }

    /** The ranks that hold the decision up, as far as this one knows. */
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

    /** Does what is due, and if {@code repeat} also sends again whatever is unanswered. */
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

    /** Two ranks that cannot talk must not meet in the next group, and must have the same chair until then. */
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
