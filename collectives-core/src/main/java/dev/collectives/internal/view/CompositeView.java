package dev.collectives.internal.view;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A concatenation of several views. */
public final class CompositeView implements BufferView {
    private final BufferView[] parts;
    /** The offset of each part, followed by the total length. */
    private final long[] starts;

    private final List<ContiguousView> spans;
    private final long runs;

    /** It stands for this view in another one, which must not keep this view's memory from being collected. */
    private final Object identity = new Object();

    /** The identity of the view that was last found not to overlap this one. Any value that a race leaves is true. */
    private @Nullable Object disjointFrom;

    private CompositeView(List<BufferView> parts) {
        this.parts = parts.toArray(BufferView[]::new);
        starts = new long[this.parts.length + 1];
        for (int i = 0; i < this.parts.length; i++) {
            starts[i + 1] = starts[i] + this.parts[i].bytes();
        }
        spans = parts.stream().flatMap(part -> part.spans().stream()).toList();
        runs = parts.stream().mapToLong(BufferView::runs).sum();
    }

    /** Concatenates one or more views. */
    public static BufferView of(List<BufferView> views) {
        List<BufferView> parts = views.stream()
                .flatMap(view -> view instanceof CompositeView joined ? Arrays.stream(joined.parts) : Stream.of(view))
                .filter(view -> view.bytes() > 0)
                .toList();
        if (parts.isEmpty()) {
            return views.getFirst();
        }
        return parts.size() == 1 ? parts.getFirst() : new CompositeView(parts);
    }

    /** Returns whether any byte of memory is in two parts. */
    public boolean hasOverlappingParts() {
        return Overlap.among(List.of(parts));
    }

    /** Remembers the answer no, because a loop passes the same two views again and again. */
    @SuppressWarnings("ReferenceEquality")
    boolean overlaps(CompositeView other) {
        if (disjointFrom == other.identity) {
            return false;
        }
        boolean overlaps = Overlap.bySpans(this, other);
        if (!overlaps) {
            disjointFrom = other.identity;
        }
        return overlaps;
    }

    @Override
    public long bytes() {
        return starts[parts.length];
    }

    @Override
    public BufferView slice(long offset, long length) {
        if (length == 0) {
            return parts[0].slice(0, 0);
        }
        List<BufferView> kept = new ArrayList<>();
        for (int i = partAt(offset); starts[i] < offset + length; i++) {
            long from = Math.max(offset, starts[i]);
            kept.add(parts[i].slice(from - starts[i], Math.min(offset + length, starts[i + 1]) - from));
        }
        return of(kept);
    }

    @Override
    public void forEachRun(long offset, long length, RunVisitor visitor) {
        for (int i = partAt(offset); starts[i] < offset + length; i++) {
            long from = Math.max(offset, starts[i]);
            parts[i].forEachRun(from - starts[i], Math.min(offset + length, starts[i + 1]) - from, visitor);
        }
    }

    @Override
    public void visitRunAt(long offset, long length, RunVisitor visitor) {
        int part = partAt(offset);
        parts[part].visitRunAt(offset - starts[part], Math.min(length, starts[part + 1] - offset), visitor);
    }

    @Override
    public List<ContiguousView> spans() {
        return spans;
    }

    @Override
    public long runs() {
        return runs;
    }

    @Override
    public boolean isMultipleOf(long unit) {
        return Arrays.stream(parts).allMatch(part -> part.isMultipleOf(unit));
    }

    @Override
    public BufferView onStream(long stream) {
        return new CompositeView(
                Arrays.stream(parts).map(part -> part.onStream(stream)).toList());
    }

    private int partAt(long offset) {
        int found = Arrays.binarySearch(starts, offset);
        return found >= 0 ? found : -found - 2;
    }
}
