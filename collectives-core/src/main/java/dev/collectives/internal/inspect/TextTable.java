package dev.collectives.internal.inspect;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Formats plain text in aligned columns. */
public final class TextTable {
    static final String UNAVAILABLE = "unavailable";

    private final List<List<String>> rows = new ArrayList<>();

    public TextTable(Object... headings) {
        row(headings);
    }

    public TextTable row(Object... cells) {
        rows.add(Stream.of(cells).map(cell -> sanitize(String.valueOf(cell))).toList());
        return this;
    }

    /**
     * Replaces control and format characters, so that a name from a user cannot move the cursor or reverse the text.
     */
    public static String sanitize(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cf}]", "?");
    }

    /** Formats a range of sizes as UCX does: {@code 0..48}, {@code 49..inf}. */
    static String sizes(long from, long to) {
        return from == to ? String.valueOf(from) : from + ".." + (to == Long.MAX_VALUE ? "inf" : String.valueOf(to));
    }

    @Override
    public String toString() {
        int[] widths = new int[rows.getFirst().size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> row.get(column)
                                + " ".repeat(widths[column] - row.get(column).length()))
                        .collect(joining("  "))
                        .stripTrailing())
                .collect(joining("\n"));
    }
}
