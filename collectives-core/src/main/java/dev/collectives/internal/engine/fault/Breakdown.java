package dev.collectives.internal.engine.fault;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.engine.Channels;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.wire.ControlMessage;
import java.util.concurrent.TimeUnit;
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
final class Breakdown {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Members members;
    private final Channels channels;
    private final IntPredicate isPresent;
    private @Nullable Verdict verdict;
    private boolean settled;

    /** Whether the failure is only a fallback for one that another rank is expected to send. */
    private boolean provisional;

    private int arbiter;
    private long proposedAt;

    Breakdown(Members members, Channels channels, IntPredicate isPresent) {
        this.members = members;
        this.channels = channels;
        this.isPresent = isPresent;
    }

    /** Returns null while the group has not failed. The failure may change until it {@link #isSettled}. */
    @Nullable
    Verdict verdict() {
        return verdict;
    }

    boolean isSettled() {
        return settled;
    }

    /** Stops all transfers and proposes a cause. Only the first proposal counts. */
    void propose(Verdict proposal) {
        if (verdict != null) {
            return;
        }
        verdict = proposal;
        channels.port().shut();
        boolean blamesAbsence = proposal.kind() == Verdict.Kind.TIMEOUT || proposal.kind() == Verdict.Kind.PEER_FAILED;
        arbiter = IntStream.range(0, members.rank())
                .filter(rank -> isPresent.test(rank)
                        && !(blamesAbsence && proposal.ranks().contains(rank)))
                .findFirst()
                .orElse(members.rank());
        proposedAt = System.nanoTime();
        if (arbiter == members.rank()) {
            settle();
        } else {
            channels.tell(arbiter, proposal.toMessage(false));
        }
    }

    /**
     * Stops all transfers, and gives a peer that has broken off a transfer a moment to send the cause. If none comes,
     * {@code fallback} is the cause.
     */
    void expect(int informant, Verdict otherwise) {
        if (verdict == null) {
            verdict = otherwise;
            provisional = true;
            arbiter = informant;
            proposedAt = System.nanoTime();
            channels.port().shut();
        }
    }

    void received(int sender, ControlMessage.Abort abort) {
        if (settled) {
            if (!abort.settled()) {
                repeatTo(sender);
            }
            return;
        }
        // When this rank's own proposal comes back, the local copy is kept, because only that has the exception.
        if (verdict == null
                || provisional
                || (abort.settled() && !abort.message().equals(verdict.message()))) {
            verdict = Verdict.of(abort);
        }
        channels.port().shut();
        if (abort.settled()) {
            settled = true;
            // Forward it, so that no connected rank learns that this one has left before it learns why.
            channels.tellContacts(abort);
        } else {
            settle();
        }
    }

    void repeatTo(int rank) {
        if (settled) {
            channels.tell(rank, requireNonNull(verdict).toMessage(true));
        }
    }

    void watch(long now) {
        if (now - proposedAt > PATIENCE_NANOS || !isPresent.test(arbiter)) {
            settle();
        }
    }

    /** Makes this rank's failure final, if it has one, and sends it to all. */
    void settle() {
        if (verdict != null && !settled) {
            settled = true;
            members.others().filter(isPresent).forEach(this::repeatTo);
        }
    }
}
