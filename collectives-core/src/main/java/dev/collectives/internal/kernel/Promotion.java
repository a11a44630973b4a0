package dev.collectives.internal.kernel;

import dev.collectives.internal.concurrent.LibraryThreads;
import dev.collectives.internal.concurrent.Scheduler;
import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a vector loop back until the JIT's optimizing compiler has compiled it. Before that, the Vector API allocates
 * every vector and is far slower than a plain loop. Once the plain loop has had enough work, another thread runs the
 * vector loop on samples, and <i>promotes</i> it as soon as it is fast. In a JVM without that compiler it never is.
 *
 * <p>Threads share an instance without a lock, because a race only starts a second, equal attempt.
 *
 * @param <T> the type of the loop
 */
abstract class Promotion<T> {
    /** A promotion takes a good part of a second of a core, which a short program would never get back. */
    private static final long FIRST_ATTEMPT_AFTER_BYTES = 16 << 20;

    /** When a loop is new, so is the code around it, which the compilers should have time for first. */
    private static final long DELAY_NANOS = 1_000_000_000;

    /** The compiler may only have been busy, so a failed attempt is repeated after this many times the work. */
    private static final int BACKOFF = 16;

    /** Compiled loops take less than half of this, and those that allocate more than twice as much. */
    private static final double MAX_NANOS_PER_BYTE = 0.5;

    private static final int SAMPLE_BYTES = 8 << 10;
    private static final int USUAL_BYTES = 512;
    private static final int CALLS_PER_ROUND = 32;

    /** These many rounds make a method hot enough for the compiler. Later ones only wait for it. */
    private static final int BUSY_ROUNDS = 24;

    private static final int MAX_ROUNDS = 160;
    private static final long PAUSE_STEP_NANOS = 250_000;

    static volatile boolean atFirstUse;

    private volatile @Nullable T promoted;
    private volatile boolean attempting;
    private long plainBytes;
    private long nextAttemptAt;

    /** Resolved memory of one kind that a loop can be tried on. */
    record Sample(Object base, long offset) {
        static Sample of(BaseKind kind, Arena arena) {
            if (kind.isArray()) {
                return new Sample(kind.newArray(SAMPLE_BYTES / kind.width()), 0);
            }
            MemorySegment memory = arena.allocate(SAMPLE_BYTES, KernelTable.MAX_VECTOR_BYTES);
            return new Sample(memory, kind == BaseKind.RAW ? kind.resolveOffset(AddressSpace.addressOf(memory)) : 0);
        }
    }

    abstract T load();

    /** Returns what runs the loop on a given number of bytes of samples. */
    abstract IntConsumer trial(T loop, Arena arena);

    /** Returns the loop, or null if the caller must do these bytes with a plain one. */
    final @Nullable T take(long bytes) {
        T loop = promoted;
        if (loop == null) {
            countPlain(bytes);
        }
        return loop;
    }

    /** Promotes the loop however slow it is, for a test of its results. */
    final void force() {
        promoted = load();
    }

    private void attempt() {
        Scheduler.SYSTEM.park(atFirstUse ? 0 : DELAY_NANOS);
        try (Arena arena = Arena.ofConfined()) {
            T loop = load();
            IntConsumer trial = trial(loop, arena);
            for (int round = 0; round < MAX_ROUNDS && promoted == null; round++) {
                if (isFast(trial)) {
                    promoted = loop;
                } else if (round >= BUSY_ROUNDS) {
                    Scheduler.SYSTEM.park((round - BUSY_ROUNDS + 1) * PAUSE_STEP_NANOS);
                }
            }

        } finally {
            attempting = false;
        }
    }

    private void countPlain(long bytes) {
        plainBytes += bytes;
        if (plainBytes >= nextAttemptAt && (atFirstUse || plainBytes >= FIRST_ATTEMPT_AFTER_BYTES) && !attempting) {
            attempting = true;
            nextAttemptAt = Math.min(plainBytes, Long.MAX_VALUE / BACKOFF) * BACKOFF;
            try {
                LibraryThreads.execute(this::attempt);
            } catch (OutOfMemoryError e) {
                attempting = false;
            }
        }
    }

    /** A round has every length from one vector to a whole sample, so that later calls take no path that is new. */
    private static boolean isFast(IntConsumer trial) {
        long start = Scheduler.SYSTEM.nanos();
        int total = 0;
        for (int call = 0, length = KernelTable.MAX_VECTOR_BYTES; call < CALLS_PER_ROUND; call++) {
            int bytes = length <= SAMPLE_BYTES ? length : USUAL_BYTES;
            trial.accept(bytes);
            total += bytes;
            length = Math.min(2 * length, 2 * SAMPLE_BYTES);
        }
        return (double) (Scheduler.SYSTEM.nanos() - start) < MAX_NANOS_PER_BYTE * total;
    }
}
