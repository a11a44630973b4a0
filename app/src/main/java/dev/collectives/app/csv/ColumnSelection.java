package dev.collectives.app.csv;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Decides which columns of a table to read. Indices count from 0, and the numbers that users see from 1. */
final class ColumnSelection {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final Pattern KEY_NAME = Pattern.compile("(?i:#|index|(.*[ _.-])?id)|.*[a-z]I[dD]");
    private static final Pattern REREAD_INDEX_NAME = Pattern.compile("Unnamed: 0(\\.\\d+)*");
    private static final int MAX_LISTED = 12;

    private final CsvStructure table;

    ColumnSelection(CsvStructure table) {
        this.table = table;
    }

    /**
     * Returns the columns that hold measurements, and reports the others. A column counts as text only if most of it
     * is, so that a typo in a number is reported.
     */
    List<Integer> detect(Consumer<String> notices) {
        List<Integer> numeric = new ArrayList<>();
        for (int column = 0; column < table.width(); column++) {
            List<String> cells = CsvRow.column(table.data(), column);
            long numbers = cells.stream().filter(CellClassifier::isNumber).count();
            if (cells.stream().allMatch(String::isEmpty)) {
                notices.accept("left out column " + table.describe(column) + ", which is empty");
            } else if (numbers == 0
                    || numbers < cells.stream().filter(CellClassifier::isText).count()) {
                notices.accept("left out column " + table.describe(column) + ", which is text");
            } else {
                numeric.add(column);
            }
        }
        if (numeric.isEmpty()) {
            throw table.data().getFirst().error(0, "no column holds numbers");
        }
        List<Integer> keys = numeric.stream().filter(this::isKey).toList();
        if (keys.size() < numeric.size()) {
            keys.forEach(key -> notices.accept("left out column " + table.describe(key) + ", which numbers the rows"));
            numeric.removeAll(keys);
        }
        return numeric;
    }

    /** Returns the columns that the entries of {@code --columns} name, in that order. */
    List<Integer> resolve(List<String> entries) {
        List<Integer> columns =
                entries.stream().flatMap(entry -> resolve(entry).stream()).toList();
        HashSet<Integer> seen = new HashSet<>();
        for (int column : columns) {
            if (!seen.add(column)) {
                throw new CsvException("--columns names column " + table.describe(column) + " twice");
            }
        }
        return columns;
    }

    /** Lists columns for a message. In a long list, neighbours are given as a range. */
    String describe(List<Integer> columns) {
        if (columns.size() <= MAX_LISTED) {
            return columns.stream().map(table::describe).collect(joining(", "));
        }
        List<String> ranges = new ArrayList<>();
        int start = 0;
        for (int i = 0; i < columns.size(); i++) {
            if (i == columns.size() - 1 || columns.get(i + 1) != columns.get(i) + 1) {
                ranges.add((start == i ? "" : table.describe(columns.get(start)) + " to ")
                        + table.describe(columns.get(i)));
                start = i + 1;
            }
        }
        return String.join(", ", ranges);
    }

    /** A number is a position if the table has it, so that positions also work under a header of numbers. */
    private List<Integer> resolve(String entry) {
        Matcher range = RANGE.matcher(entry);
        if (range.matches()) {
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            if (1 <= first && first <= last && last <= table.width()) {
                return IntStream.range(first - 1, last).boxed().toList();
            }
        }
        List<Integer> all = IntStream.range(0, table.width()).boxed().toList();
        List<Integer> named =
                all.stream().filter(column -> table.name(column).equals(entry)).toList();
        if (named.isEmpty()) {
            throw new CsvException(
                    "--columns names %s, but the columns are %s".formatted(CsvRow.quote(entry), describe(all)));
        }
        if (named.size() > 1) {
            throw new CsvException("--columns names %s, which may be any of %s. Give its number"
                    .formatted(CsvRow.quote(entry), describe(named)));
        }
        return named;
    }

    /**
     * A key has a different whole number in each row, and a name such as {@code id}. The row index of pandas or R has
     * no name, and repeats its numbers if tables were concatenated.
     */
    private boolean isKey(int column) {
        String name = table.name(column);
        List<String> cells = CsvRow.column(table.data(), column);
        boolean isIndex =
                REREAD_INDEX_NAME.matcher(name).matches() || (column == 0 && table.header() != null && name.isEmpty());
        return (isIndex || (KEY_NAME.matcher(name).matches() && new HashSet<>(cells).size() == cells.size()))
                && cells.stream().map(CellClassifier::withoutZeroFraction).allMatch(CellClassifier::isInteger);
    }
}
