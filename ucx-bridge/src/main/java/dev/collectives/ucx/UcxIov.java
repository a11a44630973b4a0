package dev.collectives.ucx;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.DtIov;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A list of runs of native memory, in the form that UCX reads. It allocates only when it grows. */
public final class UcxIov {
    private static final long ENTRY_BYTES = DtIov.LAYOUT.byteSize();

    private MemorySegment entries = MemorySegment.NULL;
    private long count;

    public void clear() {
        count = 0;
    }

    public void add(long address, long bytes) {
        if (count * ENTRY_BYTES == entries.byteSize()) {
            entries = Arena.ofAuto()
                    .allocate(DtIov.LAYOUT, Math.max(64, 2 * count))
                    .copyFrom(entries);
        }
        entries.set(JAVA_LONG, count * ENTRY_BYTES + DtIov.BUFFER, address);
        entries.set(JAVA_LONG, count * ENTRY_BYTES + DtIov.LENGTH, bytes);
        count++;
    }

    long address() {
        return entries.address();
    }

    long count() {
        return count;
    }
}
