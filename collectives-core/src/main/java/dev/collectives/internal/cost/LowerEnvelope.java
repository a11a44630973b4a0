package dev.collectives.internal.cost;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table of the cheapest choice at every size. If several cost the same, the first wins.
 *
 * @param <T> the type of a choice
 */
public final class LowerEnvelope<T> {
    /** A range of sizes in which one choice wins. It includes both ends. */
    public record Range<T>(long from, long to, T winner) {}

    private final List<T> choices;
    private final Function<T, Estimate> estimate;
    private final List<Range<T>> ranges = new ArrayList<>();

    // These arrays repeat the ranges, for the hot path.
    private final long[] limits;
    private final Object[] winners;

    /** Throws {@link IllegalArgumentException} if there is a size that no choice supports. */
    public LowerEnvelope(List<T> choices, Function<T, Estimate> estimate) {
        this.choices = choices;
        this.estimate = estimate;
        List<Curve> curves = choices.stream().map(estimate).map(Estimate::time).toList();
        for (long size = 0, last = 0; last < Long.MAX_VALUE; size = last + 1) {
            int best = cheapest(curves, size);
            last = Math.max(
                    size,
                    nextBreakpoint(curves, size, requireNonNull(curves.get(best).lineAt(size))));
            extend(size, last, choices.get(best));
        }
        limits = ranges.stream().mapToLong(Range::to).toArray();
        winners = ranges.stream().map(Range::winner).toArray();
    }

    @SuppressWarnings("unchecked") // It holds only choices.
    public T at(long bytes) {
        int index = 0;
        while (bytes > limits[index]) {
            index++;
        }
        return (T) winners[index];
    }

    public List<Range<T>> ranges() {
        return Collections.unmodifiableList(ranges);
    }

    /**
     * Returns the estimates of all choices that support a size: the winner first, and then the others from the
     * cheapest.
     */
    public List<Estimate> explain(long bytes) {
        T winner = at(bytes);
        return Stream.concat(
                        Stream.of(estimate.apply(winner)),
                        choices.stream()
                                .filter(choice -> !isSame(choice, winner))
                                .map(estimate)
                                .filter(other -> Double.isFinite(other.time().at(bytes)))
                                .sorted(Comparator.comparingDouble(
                                        other -> other.time().at(bytes))))
                .toList();
    }

    private void extend(long from, long to, T winner) {
        boolean goesOn = !ranges.isEmpty() && isSame(ranges.getLast().winner, winner);
        ranges.add(new Range<>(goesOn ? ranges.removeLast().from : from, to, winner));
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(Object first, Object second) {
        return first == second;
    }

    /** Times that differ only by rounding count as equal. */
    private static int cheapest(List<Curve> curves, long size) {
        int best = -1;
        double least = Double.POSITIVE_INFINITY;
        for (int i = 0; i < curves.size(); i++) {
            double time = curves.get(i).at(size);
            if (time < least * (1 - 1e-12)) {
                best = i;
                least = time;
            }
        }
        if (best < 0) {
            throw new IllegalArgumentException("Nothing supports " + size + " bytes");
        }
        return best;
    }

    /**
     * Returns the last size at which the winner certainly stays the same: where any piece starts or ends, or where a
     * flatter line crosses it.
     */
    private static long nextBreakpoint(List<Curve> curves, long size, Line winner) {
        long last = Long.MAX_VALUE;
        for (Curve curve : curves) {
            for (Curve.Piece piece : curve.pieces()) {
                if (piece.from() > size) {
                    last = Math.min(last, piece.from() - 1);
                } else if (piece.to() >= size) {
                    double gain = winner.perByte() - piece.line().perByte();
                    boolean crosses = gain > Math.abs(winner.perByte()) * 1e-9;
                    last = Math.min(
                            last,
                            Math.min(
                                    piece.to(),
                                    crosses
                                            ? (long) ((piece.line().fixed() - winner.fixed()) / gain)
                                            : Long.MAX_VALUE));
                }
            }
        }
        return last;
    }
}
