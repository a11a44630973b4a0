package dev.collectives.mpi;

import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Makes one type's views of a program's buffers. It keeps the latest few, since a loop passes the same buffers again and again,
 * and making a view takes longer than a short call. It is thread-safe.
 */
final class RecentViews {
    private static final int KEPT = 8;

    private final Typemap type;

    /** The references are weak, so that no buffer is kept alive. A race only costs a view. */
    @SuppressWarnings("unchecked")
    private final @Nullable WeakReference<View>[] views = (WeakReference<View>[]) new WeakReference<?>[KEPT];

    private int next;

    private record View(Object buffer, long count, boolean isWritable, TypedBuffer items) {}

    RecentViews(Typemap type) {
        this.type = type;
    }

    @SuppressWarnings("ReferenceEquality") // Buffers are equal if their contents are.
    TypedBuffer of(Object buffer, long count, boolean written) {
        int newest = next;
        for (int age = 1; age <= KEPT; age++) {
            WeakReference<View> kept = views[(newest - age) & (KEPT - 1)];
            View view = kept == null ? null : kept.get();
            if (view != null && view.buffer == buffer && view.count == count && (view.isWritable || !written)) {
                return view.items;
            }
        }
        return add(buffer, count, written);
    }

    private TypedBuffer add(Object buffer, long count, boolean written) {
        MemorySegment memory = Operands.memory(buffer);
        TypedBuffer items;
        try {
            items = type.items(memory, 0, count, written);
        } catch (Failure e) {
            throw new Failure(
                    Failure.classOf(e),
                    e.getMessage() + ". The buffer is a " + buffer.getClass().getSimpleName());
        }
        views[next++ & (KEPT - 1)] = new WeakReference<>(new View(buffer, count, written || type.isDense(), items));
        return items;
    }
}
