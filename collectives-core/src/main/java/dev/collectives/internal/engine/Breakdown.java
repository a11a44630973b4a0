package dev.collectives.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.wire.ControlMessage;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a group's ranks to one verdict. Several may see a fault at once and blame differently, so each proposes its own to
 * the lowest rank that is still there, and that rank tells all the first that it got. If it stays silent, a proposer tells
 * all its own.
 */
final class Breakdown {
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Members members;
    private final Channels channels;
    private final IntPredicate isPresent;
    private @Nullable Verdict verdict;
    private boolean settled;

    /** Whether the verdict only stands in for one that another rank is expected to tell. */
    private boolean provisional;

    private int arbiter;
    private long proposedAt;

    Breakdown(Members members, Channels channels, IntPredicate isPresent) {
        this.members = members;
        this.channels = channels;
        this.isPresent = isPresent;
    }

    /** Null while the group is whole. It may change until it {@link #isSettled}. */
    @Nullable
    Verdict verdict() {
        return verdict;
    }

    boolean isSettled() {
        return settled;
    }

    /** Stops all transfers. Only the first fault counts. */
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

    /** Stops all transfers, and gives a rank that has broken off one a moment to say why. */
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
        // Its own verdict coming back keeps the cause.
        if (verdict == null
                || provisional
                || (abort.settled() && !abort.message().equals(verdict.message()))) {
            verdict = Verdict.of(abort);
        }
        channels.port().shut();
        if (abort.settled()) {
            settled = true;
            // So that no contact hears of this rank's leaving before it hears why.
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

    /** Makes this rank's verdict, if it has one, everyone's. */
    void settle() {
        if (verdict != null && !settled) {
            settled = true;
            members.others().filter(isPresent).forEach(this::repeatTo);
        }
    }
}
