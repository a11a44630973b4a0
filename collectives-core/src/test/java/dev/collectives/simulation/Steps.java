package dev.collectives.simulation;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.internal.time.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** Runs the steps of the programs, and checks what holds for every call. */
final class Steps {
    /** After its deadline, a call asks for the ranks' status, agrees on a cause and takes its buffers back. */
    private static final Duration OVERRUN = Duration.ofSeconds(2);

    /** No step makes more calls than this, one after another, of which any can wait. */
    private static final int CALLS_THAT_WAIT = 2;

    final int count;
    private final Trace trace;
    private final long seed;
    private final Duration limit;
    private final List<Runnable> laterChecks = new ArrayList<>();
    private IntConsumer listener = _ -> {};

    Steps(EventLoop loop, Trace trace, Timeouts timeouts) {
        this.trace = trace;
        count = 2 + loop.random.nextInt(6);
        seed = loop.random.nextLong();
        limit = timeouts.call().multipliedBy(CALLS_THAT_WAIT).plus(OVERRUN);
    }

    void onEachStart(IntConsumer next) {
        listener = next;
    }

    void run(Node node, long generation, int step) {
        listener.accept(step);
        CheckedCalls calls = new CheckedCalls(node.group, node.process, trace, step, seed + generation * count + step);
        long start = node.process.runningNanos();
        try {
            calls.run();
        } catch (CollectiveException e) {
            trace.add(Trace.Event.FAILED_CALL, node.process, () -> e);
            checkCause(node, e);
            throw e;
        } finally {
            Duration took = Duration.ofNanos(node.process.runningNanos() - start);
            trace.check(took.compareTo(limit) <= 0, () -> "Step %d has taken %s on %s".formatted(step, took, node));
            int digest = calls.outputDigest();
            laterChecks.add(() -> trace.check(
                    calls.outputDigest() == digest,
                    () -> "A buffer of %s was written after step %d had ended".formatted(node, step)));
        }
    }

    /** The ranks always make the same calls. If the only fault is an abort, each rank must be told of just that. */
    private void checkCause(Node node, CollectiveException e) {
        trace.check(!(e instanceof CollectiveMismatchException), () -> node + " has reported a mismatch: " + e);
        trace.check(
                Faults.LOSSES.stream().anyMatch(trace::saw) || !(e instanceof CollectiveTimeoutException),
                () -> node + " has waited out its deadline, though no rank was lost: " + e);
    }

    void checkBuffersWereLeftAlone() {
        laterChecks.forEach(Runnable::run);
    }
}
