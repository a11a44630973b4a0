package dev.collectives.internal.cost;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * The cheapest of some choices at every size. Of equal ones, the first wins.
 *
 * @param <T> what is chosen
 */
public final class LowerEnvelope<T> {
    private final List<T> winners;
    /** The largest size at which each winner wins. */
    private final long[] limits;

    public LowerEnvelope(List<T> choices, Function<T, Line> time) {
        List<Line> lines = choices.stream().map(time).toList();
        List<T> found = new ArrayList<>();
        LongStream.Builder ends = LongStream.builder();
        for (long size = 0, last = 0; last < Long.MAX_VALUE; size = last + 1) {
            int best = cheapest(lines, size);
            last = Math.max(size, lastWin(lines, lines.get(best)));
            found.add(choices.get(best));
            ends.add(last);
        }
        winners = List.copyOf(found);
        limits = ends.build().toArray();
    }

    /** The choices that win somewhere, from small sizes to large. */
    public List<T> winners() {
        return winners;
    }

    /** The index in {@link #winners} of the cheapest choice. */
    public int indexAt(long bytes) {
        int index = 0;
        while (bytes > limits[index]) {
            index++;
        }
        return index;
    }

    private static int cheapest(List<Line> lines, long size) {
        int best = 0;
        for (int i = 1; i < lines.size(); i++) {
            best = lines.get(i).at((double) size) < lines.get(best).at((double) size) ? i : best;
        }
        return best;
    }

    /** Where the first flatter line crosses; slopes that differ only by rounding do not. */
    private static long lastWin(List<Line> lines, Line winner) {
        return lines.stream()
                .filter(line -> line.perByte() < winner.perByte() * (1 - 1e-9))
                .mapToLong(line -> (long) ((line.fixed() - winner.fixed()) / (winner.perByte() - line.perByte())))
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
