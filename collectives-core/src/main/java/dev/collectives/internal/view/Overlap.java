package dev.collectives.internal.view;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tests whether views share memory. The test is exact: two columns of one matrix do not overlap. */
public final class Overlap {
    /** Up to this many pairs of spans are compared one by one, which allocates nothing. */
    private static final long MAX_DIRECT_PAIRS = 1 << 16;

    private Overlap() {}

    public static boolean between(BufferView first, BufferView second) {
        if (first instanceof ContiguousView one && second instanceof ContiguousView other) {
            return one.overlaps(other);
        }
        if (first instanceof CompositeView one && second instanceof CompositeView other) {
            return one.overlaps(other);
        }
        return bySpans(first, second);
    }

    static boolean bySpans(BufferView first, BufferView second) {
        List<ContiguousView> left = first.spans();
        List<ContiguousView> right = second.spans();
        boolean many = (long) left.size() * right.size() > MAX_DIRECT_PAIRS;
        return first.equals(second) || ((many || spansOverlap(left, right)) && among(List.of(first, second)));
    }

    /**
     * Returns whether any two views overlap. It tests spans first, because a strided view has one span but many runs.
     */
    static boolean among(List<BufferView> views) {
        return anyOverlap(views, Overlap::spansOf) && anyOverlap(views, Overlap::runsOf);
    }

    /** Returns whether {@code part} is exactly the bytes of {@code whole} from an offset on, in the same order. */
    public static boolean isSliceOf(BufferView part, BufferView whole, long offset) {
        if (offset + part.bytes() > whole.bytes()) {
            return false;
        }
        if (part instanceof ContiguousView small && whole instanceof ContiguousView large) {
            return small.overlaps(large)
                    && small.address() == large.address() + offset
                    && small.isSwapped() == large.isSwapped();
        }
        return (offset == 0 && part.equals(whole)) || sameRuns(runsOf(part), runsOf(whole.slice(offset, part.bytes())));
    }

    private static boolean sameRuns(List<Run> first, List<Run> second) {
        long intoLeft = 0;
        long intoRight = 0;
        for (int i = 0, j = 0; i < first.size(); ) {
            Run left = first.get(i);
            Run right = second.get(j);
            if (left.start + intoLeft != right.start + intoRight
                    || !left.span.overlaps(right.span)
                    || left.span.isSwapped() != right.span.isSwapped()) {
                return false;
            }
            long common = Math.min(left.length - intoLeft, right.length - intoRight);
            intoLeft = (intoLeft + common) % left.length;
            intoRight = (intoRight + common) % right.length;
            i += intoLeft == 0 ? 1 : 0;
            j += intoRight == 0 ? 1 : 0;
        }
        return true;
    }

    /** Loops by index, because an iterator would be allocated on every call. */
    private static boolean spansOverlap(List<ContiguousView> first, List<ContiguousView> second) {
        for (int i = 0; i < first.size(); i++) {
            for (int j = 0; j < second.size(); j++) {
                if (first.get(i).overlaps(second.get(j))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean anyOverlap(List<BufferView> views, Function<BufferView, List<Run>> runs) {
        List<IndexedRun> pieces = IntStream.range(0, views.size())
                .boxed()
                .flatMap(view -> runs.apply(views.get(view)).stream().map(run -> new IndexedRun(view, run)))
                .sorted(Comparator.comparingLong(piece -> piece.run.start))
                .toList();
        // A read-only segment does not reveal its array, so it must be compared with all other runs.
        boolean anyOpaque = pieces.stream().anyMatch(piece -> piece.run.span.baseKind() == BaseKind.OPAQUE);
        return pieces.stream()
                .collect(Collectors.groupingBy(
                        piece -> anyOpaque || !piece.run.span.isArray() ? BaseKind.NATIVE : piece.run.span.base()))
                .values()
                .stream()
                .anyMatch(Overlap::sweep);
    }

    /** Returns whether runs of two different views overlap. The runs must be sorted by address. */
    private static boolean sweep(List<IndexedRun> pieces) {
        List<IndexedRun> open = new ArrayList<>();
        for (IndexedRun piece : pieces) {
            open.removeIf(earlier -> earlier.run.end() <= piece.run.start);
            for (IndexedRun earlier : open) {
                if (earlier.view != piece.view && earlier.run.span.overlaps(piece.run.span)) {
                    return true;
                }
            }
            open.add(piece);
        }
        return false;
    }

    private static List<Run> spansOf(BufferView view) {
        return view.spans().stream()
                .map(span -> new Run(span, span.address(), span.bytes()))
                .toList();
    }

    private static List<Run> runsOf(BufferView view) {
        List<Run> runs = new ArrayList<>();
        if (view.bytes() > 0) {
            view.forEachRun(
                    0,
                    view.bytes(),
                    (span, offset, length) -> runs.add(new Run(span, span.address() + offset, length)));
        }
        return runs;
    }

    /** A run, with the index of the view that it belongs to. */
    private record IndexedRun(int view, Run run) {}

    private record Run(ContiguousView span, long start, long length) {
        long end() {
            return start + length;
        }
    }
}
