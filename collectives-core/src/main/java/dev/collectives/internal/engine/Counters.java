package dev.collectives.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.fault.Verdict;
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
    private final Map<Collective, Map<String, Calls>> calls = new EnumMap<>(Collective.class);
    private final List<Calls> all = new CopyOnWriteArrayList<>();
    private final List<Consumer<Calls>> watchers = new CopyOnWriteArrayList<>();
    private final Map<String, LongAdder> failures = Stream.of(Verdict.Kind.values())
            .collect(Collectors.toUnmodifiableMap(Counters::label, _ -> new LongAdder()));
    private long waitNanos;

    /** Counts the finished calls of one operation by one algorithm. */
    public static final class Calls {
        private final String operation;
        private final String algorithm;
        private long count;
        private long nanos;
        private long bytes;

        public Calls(String operation, String algorithm) {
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
    public Calls of(Collective collective, String algorithm) {
        Map<String, Calls> byAlgorithm = calls.computeIfAbsent(collective, _ -> new HashMap<>());
        Calls known = byAlgorithm.get(algorithm);
        if (known != null) {
            return known;
        }
        Calls first = new Calls(collective.label(), algorithm);
        byAlgorithm.put(algorithm, first);
        all.add(first);
        watchers.forEach(watcher -> watcher.accept(first));
        return first;
    }

    /** Passes each present and future counter to the listener. One that is added meanwhile may be passed twice. */
    public void watch(Consumer<Calls> watcher) {
        watchers.add(watcher);
        all.forEach(watcher);
    }

    /** Returns how many groups have failed, by cause. */
    public Map<String, ? extends Number> failures() {
        return failures;
    }

    /** Returns the time that callers have spent yielding or sleeping. */
    public long waitNanos() {
        return waitNanos;
    }

    void waited(long nanos) {
        waitNanos += nanos;
    }

    void failed(Verdict.Kind kind) {
        requireNonNull(failures.get(label(kind))).increment();
    }

    private static String label(Verdict.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
