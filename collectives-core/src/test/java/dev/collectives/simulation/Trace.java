package dev.collectives.simulation;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;

/** Records what happens in a schedule: a digest of all events, how often each kind came, and the first violation. */
final class Trace {
    private final EventLoop loop;
    private final boolean prints;
    private final Map<Event, Integer> counts = new EnumMap<>(Event.class);
    private long digest;
    private AssertionError violation;

    enum Event {
        MESSAGE,
        KILL,
        PAUSE,
        PARTITION,
        ONE_WAY_PARTITION,
        CUT_CONNECTION,
        REPAIR,
        ABORT,
        FAULT_DURING_RECOVERY,
        RIGHT_RESULT,
        FAILED_CALL,
        JOINED,
        SHRINK,
        NEW_EPOCH,
        SPARE_JOINED,
        COMMIT,
        FINISHED,
        GAVE_UP
    }

    Trace(EventLoop loop, boolean prints) {
        this.loop = loop;
        this.prints = prints;
    }

    /** The details are only put into words when they are printed. */
    void add(Event event, SimulatedProcess process, Supplier<Object> details) {
        counts.merge(event, 1, Integer::sum);
        digest = ((digest * 31 + loop.now()) * 31 + event.name().hashCode()) * 31 + process.pid;
        if (prints) {
            System.out.printf("%10.6f %-7s %s %s%n", loop.now() / 1e9, process, event, details.get());
        }
    }

    void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            fail(new AssertionError(otherwise.get()));
        }
    }

    /** It does not throw, because the engine would take the error for one of the application's. */
    void fail(AssertionError error) {
        violation = violation == null ? error : violation;
    }

    AssertionError violation() {
        return violation;
    }

    Map<Event, Integer> counts() {
        return counts;
    }

    boolean saw(Event event) {
        return counts.containsKey(event);
    }

    long digest() {
        return digest;
    }
}
