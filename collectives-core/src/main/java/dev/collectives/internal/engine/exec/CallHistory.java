package dev.collectives.internal.engine.exec;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.wire.ControlMessage.PastCall;
import dev.collectives.internal.wire.ControlMessage.StatusReply;
import dev.collectives.internal.wire.GroupLog;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A group's latest calls on this rank, with their times. It keeps more calls than a sender can run ahead of its
 * receiver.
 */
public final class CallHistory {
    private static final int CAPACITY = 256;
    private static final int CALLS_PER_REPORT = 32;
    private static final int MAX_SIGNATURE_CHARS = 200;

    /**
     * Reading the clock would add a tenth to the time of a call this short. So such a call starts its clock only after
     * its sends are out, and if it ends while it spins, the last reading of that wait is its end.
     */
    private static final long SHORT_CALL_BYTES = 4096;

    private static final int POLLS_PER_READING = 16;

    private final String group;
    private final Ticker ticker;
    private final @Nullable Entry[] entries = new Entry[CAPACITY];
    private long entered;
    private int polls;
    private Entry latest = new Entry();

    private static final class Entry {
        final Signature signature = new Signature();
        String algorithm = "";
        boolean isShort;
        boolean clockStarted;
        boolean ended;
        boolean failed;
        long enteredAt;
        long nanos;
    }

    public CallHistory(String group, Ticker ticker) {
        this.group = group;
        this.ticker = ticker;
    }

    public static boolean isShort(Call call) {
        return call.bytes() <= SHORT_CALL_BYTES;
    }

    /** Records the start of a call, whose sequence number is {@link #entered}. */
    @SuppressWarnings("ReferenceEquality") // Storing a reference costs a write barrier.
    public void enter(Call call) {
        Entry entry = entries[(int) entered & (CAPACITY - 1)];
        if (entry == null) {
            entry = new Entry();
            entries[(int) entered & (CAPACITY - 1)] = entry;
        }
        entered++;
        entry.signature.copyFrom(call.signature);
        if (entry.algorithm != call.counter().algorithm()) {
            entry.algorithm = call.counter().algorithm();
        }
        entry.isShort = isShort(call);
        entry.clockStarted = entry.ended = entry.failed = false;
        entry.nanos = 0;
        polls = 0;
        latest = entry;
        if (!entry.isShort) {
            startClock();
        }
    }

    /** Notes that the latest call has been polled, and must wait. */
    public void waits() {
        startClock();
        if (latest.isShort && ++polls % POLLS_PER_READING == 0) {
            latest.nanos = ticker.nanos() - latest.enteredAt;
        }
    }

    private void startClock() {
        if (!latest.clockStarted) {
            latest.clockStarted = true;
            latest.enteredAt = ticker.nanos();
        }
    }

    public void leave(Call call) {
        Entry entry = latest;
        if (!entry.clockStarted) {
            entry.enteredAt = ticker.nanos();
        } else if (!entry.isShort || !call.isSpunOn) {
            entry.nanos = ticker.nanos() - entry.enteredAt;
        }
        entry.clockStarted = entry.ended = true;
        call.counter().add(entry.nanos, call.bytes());
        if (entry.nanos >= SlowCalls.THRESHOLD_NANOS) {
            SlowCalls.report(group, call, entry.nanos);
        }
    }

    /** Records that the latest call has failed. */
    public void fail() {
        startClock();
        latest.nanos = ticker.nanos() - latest.enteredAt;
        latest.ended = latest.failed = true;
    }

    /** Returns whether the latest call has started and not ended. */
    public boolean isInCall() {
        return entered > 0 && !latest.ended;
    }

    public long entered() {
        return entered;
    }

    /** Returns the signature of a call, or null if it has not been entered or is no longer kept. */
    public @Nullable Signature call(long sequence) {
        Entry entry = entry(sequence);
        return entry == null ? null : entry.signature;
    }

    /** Returns the latest {@code count} calls, oldest first. */
    public List<GroupLog.Call> last(int count, long now) {
        return LongStream.range(entered - count, entered)
                .mapToObj(this::entry)
                .filter(Objects::nonNull)
                .map(entry -> {
                    String signature = entry.signature.toString();
                    long enteredAt = entry.clockStarted ? entry.enteredAt : now;
                    return new GroupLog.Call(
                            entry.signature.sequence(),
                            entry.signature.name(),
                            signature.substring(0, Math.min(signature.length(), MAX_SIGNATURE_CHARS)),
                            entry.algorithm,
                            enteredAt,
                            entry.ended ? entry.nanos : now - enteredAt,
                            entry.failed
                                    ? GroupLog.State.FAILED
                                    : entry.ended ? GroupLog.State.DONE : GroupLog.State.RUNNING);
                })
                .toList();
    }

    public StatusReply report(long upTo) {
        long end = Math.min(upTo + 1, entered);
        return new StatusReply(
                entered,
                LongStream.range(end - CALLS_PER_REPORT, end)
                        .mapToObj(this::call)
                        .filter(Objects::nonNull)
                        .map(call -> new PastCall(call.sequence(), call.hash(), call.toString()))
                        .toList());
    }

    /** Returns whether a peer's report has a call that differs from this rank's call of the same number. */
    public boolean contradicts(StatusReply report) {
        return report.calls().stream().anyMatch(theirs -> {
            Signature ours = call(theirs.sequence());
            return ours != null && ours.hash() != theirs.hash();
        });
    }

    private @Nullable Entry entry(long sequence) {
        return sequence >= Math.max(0, entered - CAPACITY) && sequence < entered
                ? entries[(int) sequence & (CAPACITY - 1)]
                : null;
    }
}
