package dev.collectives.mpi;

import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import dev.collectives.internal.view.IndexedView;
import dev.collectives.internal.view.StridedView;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The contiguous pieces that hold a type's data, in the order of that data and in bytes. Equal runs at equal distances take no
 * memory, however many they are. Instances are immutable.
 */
final class Runs {
    static final Runs NONE = new Runs(0, 0, 0, 0);

    final long count;
    final long bytes;

    // The lowest offset of any byte, and the highest plus one.
    final long low;
    final long high;

    // These describe the runs unless they are listed.
    private final long first;
    private final long length;
    private final long stride;

    private final long @Nullable [] offsets;

    /** The bytes before each listed run, followed by the total. */
    private final long[] starts;

    private Runs(long count, long first, long length, long stride) {
        this.count = count;
        this.first = first;
        this.length = length;
        this.stride = stride;
        bytes = Math.multiplyExact(count, length);
        long last = Math.addExact(first, Math.multiplyExact(count - 1, stride));
        low = Math.min(first, last);
        high = Math.max(first, last) + length;
        offsets = null;
        starts = new long[0];
    }

    private Runs(long[] offsets, long[] starts) {
        this.offsets = offsets;
        this.starts = starts;
        count = offsets.length;
        bytes = starts[offsets.length];
        low = LongStream.of(offsets).min().orElseThrow();
        high = IntStream.range(0, offsets.length)
                .mapToLong(run -> offsets[run] + starts[run + 1] - starts[run])
                .max()
                .orElseThrow();
        first = length = stride = 0;
    }

    static Runs of(long offset, long length) {
        return length == 0 ? NONE : new Runs(1, offset, length, 0);
    }

    long offset(long run) {
        return offsets == null ? first + run * stride : offsets[(int) run];
    }

    /** Returns how many bytes of data come before a run. */
    long start(long run) {
        return offsets == null ? run * length : starts[(int) run];
    }

    long length(long run) {
        return start(run + 1) - start(run);
    }

    /** Returns the run that holds a byte of the data. */
    long runAt(long position) {
        if (offsets == null) {
            return position / length;
        }
        int found = Arrays.binarySearch(starts, position);
        return found >= 0 ? found : -found - 2;
    }

    /** Returns these runs several times, each time {@code step} bytes further. */
    Runs repeated(long times, long step) {
        if (times == 0 || count == 0) {
            return NONE;
        }
        if (times == 1) {
            return this;
        }
        if (count == 1) {
            return step == length ? of(first, Math.multiplyExact(times, length)) : new Runs(times, first, length, step);
        }
        if (continuesAt(step)) {
            return new Runs(Math.multiplyExact(times, count), first, length, stride);
        }
        return new Builder().add(this, 0, times, step).build();
    }

    boolean isStrided() {
        return offsets == null && ascends();
    }

    /** Returns whether a copy that is so many bytes further goes on at the same stride. */
    boolean continuesAt(long step) {
        return offsets == null && step == count * stride;
    }

    /** Returns whether each run lies beyond those before it. */
    boolean ascends() {
        return offsets == null
                ? count <= 1 || stride >= length
                : LongStream.range(1, count).allMatch(run -> offset(run) >= offset(run - 1) + length(run - 1));
    }

    boolean overlaps() {
        if (offsets == null || ascends()) {
            return count > 1 && offsets == null && Math.abs(stride) < length;
        }
        // Runs are disjoint if their starts and their ends alternate.
        long[] begins = LongStream.of(offsets).sorted().toArray();
        long[] ends = LongStream.range(0, count)
                .map(run -> offset(run) + length(run))
                .sorted()
                .toArray();
        return IntStream.range(1, begins.length).anyMatch(run -> begins[run] < ends[run - 1]);
    }

    /** Returns a view of the runs, given the memory from {@link #low} to {@link #high}. */
    BufferView viewOf(MemorySegment span) {
        ContiguousView base = new ContiguousView(span, false, null);
        if (isStrided()) {
            return count <= 1 ? base : StridedView.of(base, count, length, stride);
        }
        return new IndexedView(
                base,
                LongStream.range(0, count).map(run -> offset(run) - low).toArray(),
                offsets == null
                        ? LongStream.rangeClosed(0, count).map(this::start).toArray()
                        : starts);
    }

    /** Lists runs, and joins those that touch. */
    static final class Builder {
        /** So many take 2 GiB. */
        private static final int MAX_RUNS = 1 << 27;

        private long[] offsets = new long[8];
        private long[] starts = new long[9];
        private int count;

        Builder add(Runs runs, long displacement, long times, long step) {
            if (runs.count == 1 && step == runs.bytes) {
                add(displacement + runs.low, Math.multiplyExact(times, step));
                return this;
            }
            if (Math.multiplyExact(runs.count, times) > MAX_RUNS - count) {
                throw new Failure(MPI.ERR_NO_MEM, "Data may lie in at most " + MAX_RUNS + " irregular pieces");
            }
            for (long time = 0; runs.count > 0 && time < times; time++) {
                for (long run = 0; run < runs.count; run++) {
                    add(displacement + time * step + runs.offset(run), runs.length(run));
                }
            }
            return this;
        }

        private void add(long offset, long length) {
            if (count > 0 && offset == offsets[count - 1] + starts[count] - starts[count - 1]) {
                starts[count] += length;
            } else if (length > 0) {
                if (count == offsets.length) {
                    offsets = Arrays.copyOf(offsets, 2 * count);
                    starts = Arrays.copyOf(starts, 2 * count + 1);
                }
                offsets[count] = offset;
                starts[count + 1] = starts[count] + length;
                count++;
            }
        }

        Runs build() {
            return count <= 1
                    ? of(offsets[0], starts[count])
                    : new Runs(Arrays.copyOf(offsets, count), Arrays.copyOf(starts, count + 1));
        }
    }
}
