package dev.collectives.internal.cost;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piecewise linear function from a size in bytes to a time in nanoseconds. The pieces are in ascending order, and may
 * leave out unsupported sizes.
 */
public record Curve(List<Piece> pieces) {
    /** One linear piece. It includes both ends. */
    public record Piece(long from, long to, Line line) {}

    public static Curve of(double fixed, double perByte) {
        return new Curve(List.of(new Piece(0, Long.MAX_VALUE, new Line(fixed, perByte))));
    }

    /**
     * Interpolates measurements at ascending sizes. The time is constant below the first size, and proportional above
     * the last.
     */
    public static Curve through(List<Long> sizes, List<Double> times) {
        List<Piece> pieces = new ArrayList<>(List.of(new Piece(0, sizes.getFirst(), new Line(times.getFirst(), 0))));
        for (int i = 1; i < sizes.size(); i++) {
            long before = sizes.get(i - 1);
            double slope = (times.get(i) - times.get(i - 1)) / (double) (sizes.get(i) - before);
            pieces.add(
                    new Piece(before + 1, sizes.get(i), new Line(times.get(i - 1) - slope * (double) before, slope)));
        }
        return new Curve(pieces).repeatedEvery(sizes.getLast());
    }

    /** Returns the time at a size, or infinity if the size is not supported. */
    public double at(long bytes) {
        Line line = lineAt(bytes);
        return line == null ? Double.POSITIVE_INFINITY : line.at((double) bytes);
    }

    public Curve within(long from, long to) {
        List<Piece> kept = new ArrayList<>();
        for (Piece piece : pieces) {
            if (Math.max(from, piece.from) <= Math.min(to, piece.to)) {
                kept.add(new Piece(Math.max(from, piece.from), Math.min(to, piece.to), piece.line));
            }
        }
        return new Curve(kept);
    }

    /** Returns the sum, which supports the sizes that both curves support. */
    public Curve plus(Curve other) {
        List<Piece> sums = new ArrayList<>();
        for (Piece own : pieces) {
            for (Piece theirs : other.within(own.from, own.to).pieces) {
                sums.add(new Piece(theirs.from, theirs.to, own.line.plus(theirs.line)));
            }
        }
        return new Curve(sums);
    }

    /** Returns the time of work that is repeated for each fragment of this size. */
    public Curve repeatedEvery(long bytes) {
        return beyond(bytes, new Line(0, at(bytes) / (double) bytes));
    }

    /** Returns the time of work that is done for only one fragment of this size. */
    public Curve constantFrom(long bytes) {
        return beyond(bytes, new Line(at(bytes), 0));
    }

    public Curve beyond(long bytes, Line line) {
        List<Piece> joined = new ArrayList<>(within(0, bytes).pieces);
        joined.add(new Piece(bytes + 1, Long.MAX_VALUE, line));
        return new Curve(joined);
    }

    @Nullable
    Line lineAt(long bytes) {
        for (Piece piece : pieces) {
            if (bytes >= piece.from && bytes <= piece.to) {
                return piece.line;
            }
        }
        return null;
    }
}
