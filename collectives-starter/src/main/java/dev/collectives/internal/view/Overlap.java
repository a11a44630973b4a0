package dev.collectives.internal.view;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells exactly whether views share memory: two columns of one matrix do not. */
public final class Overlap {
    private Overlap() {}

    public static boolean between(View first, View second) {
        if (first instanceof Span left && second instanceof Span right) {
            return left.overlaps(right);
        }
        return first.equals(second) || (spansOverlap(first.spans(), second.spans()) && runsOverlap(first, second));
    }

    static boolean among(List<View> views) {
        if (ascend(views.stream().flatMap(view -> view.spans().stream()).toList())) {
            return false;
        }
        for (int i = 0; i < views.size(); i++) {
            for (int j = 0; j < i; j++) {
                if (between(views.get(i), views.get(j))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Pieces of one memory in rising order, however many, need no test of each pair. */
    @SuppressWarnings("ReferenceEquality") // Two arrays are the same memory only if they are one object.
    private static boolean ascend(List<Span> spans) {
        return IntStream.range(1, spans.size()).allMatch(i -> {
            Span before = spans.get(i - 1);
            Span next = spans.get(i);
            boolean oneMemory = before.carrier() == next.carrier()
                    && (before.carrier() == Carrier.NATIVE || (before.isArray() && before.base() == next.base()));
            return oneMemory && before.address() + before.bytes() <= next.address();
        });
    }

    /** Whether a view is just the bytes of another from an offset on, in the same order. */
    public static boolean isPart(View part, View whole, long offset) {
        if (offset + part.bytes() > whole.bytes()) {
            return false;
        }
        if (part instanceof Span small && whole instanceof Span large) {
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

    /** By index, since an iterator would be garbage on every call. */
    private static boolean spansOverlap(List<Span> first, List<Span> second) {
        for (int i = 0; i < first.size(); i++) {
            for (int j = 0; j < second.size(); j++) {
                if (first.get(i).overlaps(second.get(j))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean runsOverlap(View first, View second) {
        Map<Span, List<Run>> left = runsBySpan(first);
        Map<Span, List<Run>> right = runsBySpan(second);
        return left.entrySet().stream()
                .anyMatch(mine -> right.entrySet().stream()
                        .anyMatch(theirs ->
                                mine.getKey().overlaps(theirs.getKey()) && meet(mine.getValue(), theirs.getValue())));
    }

    /** Sweeps two lists of runs that are sorted by address. */
    private static boolean meet(List<Run> first, List<Run> second) {
        for (int i = 0, j = 0; i < first.size() && j < second.size(); ) {
            if (first.get(i).end() <= second.get(j).start) {
                i++;
            } else if (second.get(j).end() <= first.get(i).start) {
                j++;
            } else {
                return true;
            }
        }
        return false;
    }

    private static Map<Span, List<Run>> runsBySpan(View view) {
        return runsOf(view).stream()
                .sorted(Comparator.comparingLong(Run::start))
                .collect(Collectors.groupingBy(Run::span));
    }

    private static List<Run> runsOf(View view) {
        List<Run> runs = new ArrayList<>();
        if (view.bytes() > 0) {
            view.runs(
                    0,
                    view.bytes(),
                    (span, offset, length) -> runs.add(new Run(span, span.address() + offset, length)));
        }
        return runs;
    }

    private record Run(Span span, long start, long length) {
        long end() {
            return start + length;
        }
    }
}
