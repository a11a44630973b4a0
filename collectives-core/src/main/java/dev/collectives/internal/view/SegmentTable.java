package dev.collectives.internal.view;

import java.lang.foreign.MemorySegment;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gives addresses to segments in a JVM that denies native access. An address is a segment's place in this table, and an
 * offset in that segment. A place is used again once its segment has been collected. It is thread-safe.
 */
final class SegmentTable {
    private static final int OFFSET_BITS = 40;
    private static final ReferenceQueue<MemorySegment> COLLECTED = new ReferenceQueue<>();

    /** Place 0 stays empty, so that no address is 0. */
    private static volatile @Nullable Entry[] entries = new Entry[64];

    private static int places = 1;

    private static final class Entry extends WeakReference<MemorySegment> {
        final int place;

        Entry(MemorySegment segment, int place) {
            super(segment, COLLECTED);
            this.place = place;
        }
    }

    private SegmentTable() {}

    static synchronized long add(MemorySegment segment) {
        int place = COLLECTED.poll() instanceof Entry unused ? unused.place : places++;
        @Nullable Entry[] table = place < entries.length ? entries : Arrays.copyOf(entries, 2 * place);
        table[place] = new Entry(segment, place);
        entries = table;
        return (long) place << OFFSET_BITS;
    }

    /** Returns an empty segment for an address that has none, which suits only an access of no bytes. */
    static MemorySegment segmentOf(long address) {
        Entry entry = entries[(int) (address >>> OFFSET_BITS)];
        MemorySegment segment = entry == null ? null : entry.get();
        return segment == null ? MemorySegment.NULL : segment;
    }

    static long offsetOf(long address) {
        return address & ((1L << OFFSET_BITS) - 1);
    }
}
