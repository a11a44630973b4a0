package dev.collectives.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.algorithm.Collective;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Counts what an engine has done since it started. The counts are written under its lock, and read without it. */
public final class Counters {
    private final Map<Collective, Map<String, CallCounter>> calls = new EnumMap<>(Collective.class);
    private final List<CallCounter> all = new CopyOnWriteArrayList<>();
    private final List<Consumer<CallCounter>> listeners = new CopyOnWriteArrayList<>();
    private final Map<String, LongAdder> failures = Stream.of(GroupFailure.Kind.values())
            .collect(Collectors.toUnmodifiableMap(Counters::label, _ -> new LongAdder()));
    private long waitNanos;

    /** Counts the finished calls of one operation by one algorithm. */
    public static final class CallCounter {
        private final String operation;
        private final String algorithm;
        private long count;
        private long nanos;
        private long bytes;

        public CallCounter(String operation, String algorithm) {
            this.operation = operation;
            this.algorithm = algorithm;
        }

        public String operation() {
            return operation;
        }

        public String algorithm() {
            return algorithm;
        }

        public long count() {
            return count;
        }

        public long nanos() {
            return nanos;
        }

        /** Returns the sum of the size of each call's larger buffer. */
        public long bytes() {
            return bytes;
        }

        public void add(long callNanos, long callBytes) {
            count++;
            nanos += callNanos;
            bytes += callBytes;
        }
    }

    /** Returns the counter of an operation and algorithm. It allocates only the first time. */
    public CallCounter of(Collective collective, String algorithm) {
        Map<String, CallCounter> byAlgorithm = calls.computeIfAbsent(collective, _ -> new HashMap<>());
        CallCounter known = byAlgorithm.get(algorithm);
        if (known != null) {
            return known;
        }
        CallCounter first = new CallCounter(collective.label(), algorithm);
        byAlgorithm.put(algorithm, first);
        all.add(first);
        listeners.forEach(listener -> listener.accept(first));
        return first;
    }

    /** Passes each present and future counter to the listener. One that is added meanwhile may be passed twice. */
    public void addListener(Consumer<CallCounter> listener) {
        listeners.add(listener);
        all.forEach(listener);
    }

    /** Returns how many groups have failed, by cause. */
    public Map<String, ? extends Number> failures() {
        return failures;
    }

    /** Returns the time that callers have spent yielding or sleeping. */
    public long waitNanos() {
        return waitNanos;
    }

    void addWait(long nanos) {
        waitNanos += nanos;
    }

    void addFailure(GroupFailure.Kind kind) {
        requireNonNull(failures.get(label(kind))).increment();
    }

    private static String label(GroupFailure.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
