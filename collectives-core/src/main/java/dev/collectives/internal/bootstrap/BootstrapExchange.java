package dev.collectives.internal.bootstrap;

import dev.collectives.Bootstrap;
import dev.collectives.CollectiveException;
import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Exchanges the entries through the user's {@link Bootstrap}, and checks what it returns. */
record BootstrapExchange(Bootstrap bootstrap, JoinSettings settings) implements EntryExchange {
    private static final String CONTRACT = "Have allGather return every rank's bytes unchanged, in rank order.";

    @Override
    public List<JoinEntry> allGather(JoinEntry own, Deadline deadline) throws InterruptedException {
        List<byte[]> all = call(settings.secret().seal(own.encode()), deadline);
        if (all == null || all.size() != settings.size()) {
            throw new JoinFailure(
                            "The Bootstrap returned %s, but the size is %d."
                                    .formatted(all == null ? "null" : all.size() + " entries", settings.size()),
                            "Give all ranks the right size. " + CONTRACT)
                    .toException(List.of(), null);
        }
        List<JoinEntry> entries = IntStream.range(0, all.size())
                .mapToObj(index -> open(index, all.get(index)))
                .toList();
        requireRankOrder(entries);
        return entries;
    }

    /** The user's code may block and ignore interrupts, so only a thread of its own lets the deadline hold. */
    private @Nullable List<byte[]> call(byte[] mine, Deadline deadline) throws InterruptedException {
        FutureTask<List<byte[]>> call = new FutureTask<>(() -> bootstrap.allGather(mine));
        Thread caller = LibraryThreads.start("collectives-bootstrap", call);
        try {
            while (!caller.join(Duration.ofMillis(POLL_MILLIS))) {
                if (deadline.hasPassed()) {
                    caller.interrupt();
                    caller.join(POLL_MILLIS);
                    throw new JoinFailure(
                                    "The Bootstrap did not return within %s."
                                            .formatted(DurationText.of(
                                                    settings.timeout().toNanos())),
                                    "Check that all ranks have started, or raise collectives.cluster.join-timeout.")
                            .toTimeout(List.of());
                }
            }
        } catch (InterruptedException e) {
            caller.interrupt();
            throw e;
        }
        if (call.state() == FutureTask.State.FAILED) {
            throw new JoinFailure("The Bootstrap threw %s.".formatted(call.exceptionNow()), "See the cause.")
                    .toException(List.of(), call.exceptionNow());
        }
        return call.resultNow();
    }

    private JoinEntry open(int index, byte @Nullable [] sealed) {
        if (sealed == null) {
            throw unreadable(index, null);
        }
        try {
            Secret.Unsealed unsealed = settings.secret().open(sealed);
            JoinEntry entry = JoinEntry.decode(unsealed.content());
            // A rank may have failed over its very secret, and its failure admits nobody.
            if (!unsealed.isAuthentic() && !entry.hasFailed()) {
                throw JoinRefusal.otherSecret(index).toException();
            }
            return entry;
        } catch (WireException e) {
            throw unreadable(index, e);
        }
    }

    private static void requireRankOrder(List<JoinEntry> entries) {
        for (int index = 0; index < entries.size(); index++) {
            int rank = entries.get(index).rank();
            if (rank == index) {
                continue;
            }
            if (entries.stream().filter(entry -> entry.rank() == rank).count() > 1) {
                throw JoinRefusal.duplicate(rank).toException();
            }
            throw new JoinFailure(
                            "The Bootstrap returned the entry of rank %d in place %d.".formatted(rank, index), CONTRACT)
                    .toException(List.of(), null);
        }
    }

    private static CollectiveException unreadable(int index, @Nullable WireException cause) {
        return new JoinFailure("Entry %d that the Bootstrap returned is not from a rank.".formatted(index), CONTRACT)
                .toException(List.of(index), cause);
    }
}
