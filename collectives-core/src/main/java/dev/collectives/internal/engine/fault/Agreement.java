package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.ConsensusMessage.Accepted;
import dev.collectives.internal.wire.ConsensusMessage.Awaiting;
import dev.collectives.internal.wire.ConsensusMessage.Decision;
import dev.collectives.internal.wire.ConsensusMessage.Promise;
import dev.collectives.internal.wire.ConsensusMessage.Proposal;
import dev.collectives.internal.wire.ConsensusMessage.Purpose;
import dev.collectives.internal.wire.Outcome;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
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
    public interface OutcomeChooser {
        Optional<Outcome> choose(NavigableMap<Integer, Promise> promises);
    }

    private final MembershipView view;
    private final int round;
    private final int contextId;
    private final BooleanSupplier mayDecide;
    private final NavigableMap<Integer, Promise> promises = new TreeMap<>();
    private final BitSet acceptors = new BitSet();

    private int promisedTo = NOBODY;
    private int acceptedFrom = NOBODY;
    private @Nullable Outcome accepted;
    private @Nullable Outcome decision;
    private List<Integer> awaitedRanks = List.of();

    /**
     * Creates this rank's part.
     *
     * @param contextId this rank's id for the successor group
     * @param mayDecide can hold back a decision that all have accepted
     */
    public Agreement(MembershipView view, int round, int contextId, BooleanSupplier mayDecide) {
        this.mayDecide = mayDecide;
        this.view = view;
        this.round = round;
        this.contextId = contextId;
    }

    public Optional<Outcome> decision() {
        return Optional.ofNullable(decision);
    }

    /** Returns the ranks that delay the decision, as far as this rank knows. */
    public List<Integer> awaitedRanks() {
        return awaitedRanks;
    }

    public void received(int sender, ConsensusMessage message) {
        if (message.round() != round || (view.isAbsent(sender) && !(message instanceof Decision))) {
            return;
        }
        switch (message) {
            case Promise promise -> {
                evictAll(promise.lost(), sender);
                if (sender > view.self()) {
                    promises.put(sender, promise);
                } else {
                    promisedTo = NOBODY;
                }
            }
            case Proposal proposal -> {
                evictAll(proposal.lost(), sender);
                if (sender == coordinator()) {
                    accepted = proposal.outcome();
                    acceptedFrom = sender;
                    view.send(sender, new Accepted(round));
                }
            }
            case Awaiting awaiting -> awaitedRanks = awaiting.ranks();
            case Accepted _ -> acceptors.set(sender);
            case Decision decided -> decision = decided.outcome();
        }
    }

    /** Returns whether this rank coordinates and has proposed an outcome. */
    public boolean hasProposed() {
        return acceptedFrom == view.self();
    }

    /** Sends what is due. If {@code resend} is set, it also sends again whatever is unanswered. */
    public void step(Purpose purpose, OutcomeChooser chooser, boolean resend) {
        if (decision != null || view.isAbsent(view.self())) {
            return;
        }
        int coordinator = coordinator();
        if (coordinator != view.self()) {
            if (resend || coordinator != promisedTo) {
                awaitedRanks = coordinator == promisedTo ? awaitedRanks : List.of(coordinator);
                promisedTo = coordinator;
                view.send(coordinator, promise(purpose));
            }
        } else if (acceptedFrom == coordinator) {
            collectAcceptances(resend);
        } else if (collectPromises(promise(purpose), resend) && view.hasMajority()) {
            latestAccepted().or(() -> chooser.choose(promises)).ifPresent(this::propose);
        }
    }

    private boolean collectPromises(Promise own, boolean resend) {
        promises.put(view.self(), own);
        promises.keySet().removeIf(view::isAbsent);
        return heardFromAll(promises::containsKey, () -> own, resend);
    }

    private Optional<Outcome> latestAccepted() {
        return promises.values().stream()
                .max(Comparator.comparingInt(Promise::acceptedFrom))
                .map(Promise::accepted);
    }

    private void propose(Outcome outcome) {
        accepted = outcome;
        acceptedFrom = view.self();
        acceptors.set(view.self());
        collectAcceptances(true);
    }

    private void collectAcceptances(boolean resend) {
        Outcome outcome = requireNonNull(accepted);
        if (heardFromAll(acceptors::get, () -> new Proposal(round, view.lost(), outcome), resend)
                && view.hasMajority()
                && mayDecide.getAsBoolean()) {
            decision = outcome;
            others().forEach(rank -> view.send(rank, new Decision(round, outcome)));
        }
    }

    private boolean heardFromAll(IntPredicate heard, Supplier<ConsensusMessage> request, boolean resend) {
        awaitedRanks = others().filter(heard.negate()).boxed().toList();
        if (resend) {
            ConsensusMessage asking = request.get();
            others().forEach(rank -> view.send(rank, heard.test(rank) ? new Awaiting(round, awaitedRanks) : asking));
        }
        return awaitedRanks.isEmpty();
    }

    /**
     * Adopts the sender's losses. Two ranks that cannot talk must not both be in the next group, and all must pick the
     * same coordinator until then.
     */
    private void evictAll(List<Integer> lost, int sender) {
        lost.stream()
                .filter(rank -> rank >= 0 && rank < view.size() && rank != view.self())
                .forEach(rank -> view.evict(rank, sender));
    }

    private Promise promise(Purpose purpose) {
        return new Promise(round, view.lost(), purpose, contextId, acceptedFrom, accepted);
    }

    private int coordinator() {
        return view.present().findFirst().orElse(NOBODY);
    }

    private IntStream others() {
        return view.present().filter(rank -> rank != view.self());
    }
}
