package dev.collectives.internal.link.shm;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** Tracks the other rings whose cells name one ring's fragments, so that none is overwritten before all have read it. */
final class Sharers {
    private final int cells;
    private final IdentityHashMap<RingWriter, Sharer> byWriter = new IdentityHashMap<>();

    /** The same again, in a list that can be visited without allocating. */
    private final List<Sharer> all = new ArrayList<>();

    /** The number of the first message from which on none is shared. */
    private long sharedUpTo;

    private final class Sharer {
        final RingWriter writer;

        /**
         * For each cell of the owning ring, how many messages this ring's receiver must have read before its data is
         * free. An old entry does no harm, because it was met before the cell was used again.
         */
        final long[] needed = new long[cells];

        Sharer(RingWriter writer) {
            this.writer = writer;
        }
    }

    Sharers(int cells) {
        this.cells = cells;
    }

    /** Notes that another ring's message number {@code repeat} names the data of a message. Both count from 0. */
    void add(long message, RingWriter other, long repeat) {
        Sharer sharer = byWriter.get(other);
        if (sharer == null) {
            sharer = new Sharer(other);
            all.add(sharer);
            byWriter.put(other, sharer);
        }
        sharer.needed[(int) message & (cells - 1)] = repeat + 1;
        sharedUpTo = message + 1;
    }

    /** Returns the first message in a range whose data another ring's receiver may still read, or the range's end. */
    long firstInUse(long from, long to) {
        long end = to;
        for (int i = 0; i < all.size() && from < Math.min(end, sharedUpTo); i++) {
            Sharer sharer = all.get(i);
            long read = sharer.writer.readsNoMore() ? Long.MAX_VALUE : sharer.writer.readCount();
            long message = from;
            while (message < end && sharer.needed[(int) message & (cells - 1)] <= read) {
                message++;
            }
            end = message;
        }
        return end;
    }
}
