package dev.collectives.app.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.collectives.app.cli.Deadline;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Passes a process's output on in whole lines, so that the lines of different ranks never mix. */
public final class OutputRelay {
    /** The JVM has no flag that turns this warning off, so it is filtered out. */
    public static final String INCUBATOR_WARNING = "WARNING: Using incubator modules: jdk.incubator.vector";

    private static final Duration MAX_SILENCE = Duration.ofSeconds(5);

    private final PrintStream target;
    private final String prefix;
    private final Set<String> dropped;

    private OutputRelay(PrintStream target, String prefix, Set<String> dropped) {
        this.target = target;
        this.prefix = prefix;
        this.dropped = dropped;
    }

    public static OutputRelay to(PrintStream target) {
        return new OutputRelay(target, "", Set.of());
    }

    public OutputRelay prefixed(int rank) {
        return new OutputRelay(target, "[" + rank + "] ", dropped);
    }

    public OutputRelay without(String... lines) {
        return new OutputRelay(target, prefix, Set.of(lines));
    }

    /** Starts to copy the source's lines. */
    Running start(InputStream source, Thread.Builder threads) {
        return new Running(source, threads);
    }

    /** The copying of one stream. */
    final class Running {
        private final Thread thread;

        /** Counts the starts and the ends of writes, so it is odd during one. */
        private final AtomicLong steps = new AtomicLong();

        private Running(InputStream source, Thread.Builder threads) {
            thread = threads.start(() -> drain(source));
        }

        /** Returns whether the copying has ended within the timeout. */
        boolean join(Duration timeout) throws InterruptedException {
            return thread.join(timeout);
        }

        /**
         * Waits for the rest of an ended process's output, however slowly the target takes it. A process outside the
         * tree may hold the pipe open, so it gives up when nothing has come for a while.
         */
        void awaitRest(LongSupplier clock) throws InterruptedException {
            long seen = steps.get();
            Deadline deadline = Deadline.after(MAX_SILENCE, clock);
            while (!join(Deadline.POLL_INTERVAL)) {
                long now = steps.get();
                if (now != seen || now % 2 == 1) {
                    seen = now;
                    deadline = Deadline.after(MAX_SILENCE, clock);
                } else if (deadline.hasPassed()) {
                    return;
                }
            }
        }

        /** Copies lines until the source ends. If the target is closed first, it closes the source, as a pipe would. */
        private void drain(InputStream source) {
            // Latin-1 maps bytes to characters one to one, so text in any encoding comes through unchanged.
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(source, ISO_8859_1))) {
                String line = lines.readLine();
                while (line != null && write(line)) {
                    line = lines.readLine();
                }
            } catch (IOException e) {
                System.err.println(prefix + "The rest of this output is lost: " + e.getMessage());
            }
        }

        /** Returns whether the target is still open. */
        private boolean write(String line) {
            steps.incrementAndGet();
            try {
                if (!dropped.contains(line)) {
                    target.writeBytes((prefix + line + "\n").getBytes(ISO_8859_1));
                }
                return !target.checkError();
            } finally {
                steps.incrementAndGet();
            }
        }
    }
}
