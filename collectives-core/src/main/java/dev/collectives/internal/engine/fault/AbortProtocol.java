package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.GroupFailure;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.RankChannels;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.ControlMessage;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a group's ranks agree on one cause of its failure.
 *
 * <p>Several ranks may see a fault at once, and blame different ranks. So each closes its channels and proposes its
 * cause to a coordinator: the lowest rank that is present and is not blamed for a timeout or a loss. The coordinator
 * settles on the first cause that it has, and sends it to all. Each receiver forwards it to the ranks that it has
 * channels with. If the coordinator leaves or does not answer in time, a proposer settles on its own cause and sends
 * that to all, so ranks can then differ.
 */
final class AbortProtocol {

    private final GroupMembers members;
    private final RankChannels channels;
    private final IntPredicate isPresent;
    private final Ticker ticker;
    private @Nullable GroupFailure failure;
    private boolean settled;

    /** Whether the failure is only a fallback for one that another rank is expected to send. */
    private boolean provisional;

    private int coordinator;
    private long proposedAt;

    AbortProtocol(GroupMembers members, RankChannels channels, IntPredicate isPresent, Ticker ticker) {
        this.members = members;
        this.channels = channels;
        this.isPresent = isPresent;
        this.ticker = ticker;
    }

    /** Returns null while the group has not failed. The failure may change until it {@link #isSettled}. */
    @Nullable
    GroupFailure failure() {
        return failure;
    }

    boolean isSettled() {
        return settled;
    }

    /** Stops all transfers and proposes a cause. Only the first proposal counts, and it replaces a fallback. */
    void propose(GroupFailure proposal) {
        if (settled || (failure != null && !provisional)) {
            return;
        }
        failure = proposal;
        provisional = false;
        channels.groupChannels().closeChannels();
        boolean blamesAbsence =
                proposal.kind() == GroupFailure.Kind.TIMEOUT || proposal.kind() == GroupFailure.Kind.PEER_FAILED;
        coordinator = IntStream.range(0, members.rank())
                .filter(rank -> isPresent.test(rank)
                        && !(blamesAbsence && proposal.ranks().contains(rank)))
                .findFirst()
                .orElse(members.rank());
        proposedAt = ticker.nanos();
        if (coordinator == members.rank()) {
            settle();
        } else {
            channels.send(coordinator, proposal.toAbortMessage(false));
        }
    }

    /**
     * Stops all transfers, and gives a peer that has broken off a transfer a moment to send the cause. If none comes,
     * {@code fallback} is the cause.
     */
    void awaitCause(int peer, GroupFailure fallback) {
        if (failure == null) {
            failure = fallback;
            provisional = true;
            coordinator = peer;
            proposedAt = ticker.nanos();
            channels.groupChannels().closeChannels();
        }
    }

    void received(int sender, ControlMessage.Abort abort) {
        if (settled) {
            if (!abort.settled()) {
                sendDecisionTo(sender);
            }
            return;
        }
        // When this rank's own proposal comes back, the local copy is kept, because only that has the exception.
        if (failure == null
                || provisional
                || (abort.settled() && !abort.message().equals(failure.message()))) {
            failure = GroupFailure.of(abort);
        }
        channels.groupChannels().closeChannels();
        if (abort.settled()) {
            settled = true;
            // Forward it, so that no connected rank learns that this one has left before it learns why.
            channels.sendToConnected(abort);
        } else {
            settle();
        }
    }

    void sendDecisionTo(int rank) {
        if (settled) {
            channels.send(rank, requireNonNull(failure).toAbortMessage(true));
        }
    }

    void checkDeadline(long now) {
        if (now - proposedAt > Timeouts.ABORT_COORDINATOR.toNanos() || !isPresent.test(coordinator)) {
            settle();
        }
    }

    /** Makes this rank's failure final, if it has one, and sends it to all. */
    void settle() {
        if (failure != null && !settled) {
            settled = true;
            members.others().filter(isPresent).forEach(this::sendDecisionTo);
        }
    }
}
