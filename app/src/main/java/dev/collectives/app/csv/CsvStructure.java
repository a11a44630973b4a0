package dev.collectives.app.csv;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a file, from the top: a title of any number of rows, perhaps a header, the data, and perhaps totals.
 *
 * @param width the columns that the header names, or else those that most rows have
 */
record CsvStructure(
        List<CsvRow> title,
        @Nullable CsvRow header,
        List<CsvRow> data,
        @Nullable CsvRow totals,
        int width) {
    private static final Pattern TOTALS = Pattern.compile("(?i)((grand )?total[se]?|sum(me|a)?|gesamt):?");

    static CsvStructure of(List<CsvRow> rows) {
        if (rows.isEmpty()) {
            throw new CsvException("the file is empty");
        }
        if (rows.stream().noneMatch(CsvRow::hasNumber)) {
            throw rows.getLast().error(0, "the file has no numbers, in cells parted by commas, semicolons or tabs");
        }
        int width = mostCommonWidth(rows);
        List<CsvRow> above = rows.stream().takeWhile(row -> !isData(row, width)).toList();
        int header = findHeader(above, width);
        if (header >= 0) {
            CsvRow names = rows.get(header);
            return of(rows.subList(0, header), names, rows.subList(header + 1, rows.size()), names.width());
        }
        // Without a header, every row that has a number counts as data, so that a broken first row is reported.
        int first = (int) above.stream().takeWhile(row -> !row.hasNumber()).count();
        return of(rows.subList(0, first), null, rows.subList(first, rows.size()), width);
    }

    private static CsvStructure of(List<CsvRow> title, @Nullable CsvRow header, List<CsvRow> rest, int width) {
        List<CsvRow> labelled = rest.stream()
                .filter(row -> TOTALS.matcher(row.cell(0)).matches())
                .toList();
        return rest.size() > 1 && labelled.equals(List.of(rest.getLast()))
                ? new CsvStructure(title, header, rest.subList(0, rest.size() - 1), rest.getLast(), width)
                : new CsvStructure(title, header, rest, null, width);
    }

    /** Returns the most common width among the rows that have a number. */
    static int mostCommonWidth(List<CsvRow> rows) {
        return rows.stream()
                .filter(CsvRow::hasNumber)
                .collect(groupingBy(CsvRow::width, counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** A title may have numbers too, as in "Year, 2024", but is narrower than the data. */
    private static boolean isData(CsvRow row, int width) {
        return (row.hasNumber() && row.width() >= width) || row.cells().stream().noneMatch(CellClassifier::isText);
    }

    /**
     * Returns the header's index, or -1. The header is the first row that is as wide as the data and is not a title, or
     * else a narrower row directly above the data.
     */
    private static int findHeader(List<CsvRow> above, int width) {
        for (int i = 0; i < above.size(); i++) {
            CsvRow row = above.get(i);
            boolean last = i == above.size() - 1;
            boolean fits = last ? row.width() >= Math.min(2, width) : row.width() >= width && !isTitle(above, i, width);
            if (fits && !row.hasNumber()) {
                return i;
            }
        }
        return -1;
    }

    /**
     * A wide row is a title if another wide row follows, and it has a cell of several words or a blank line below it.
     */
    private static boolean isTitle(List<CsvRow> above, int index, int width) {
        CsvRow row = above.get(index);
        List<CsvRow> below = above.subList(index + 1, above.size());
        return below.stream().anyMatch(other -> other.width() >= width)
                && (row.cells().stream().anyMatch(cell -> cell.contains(" "))
                        || below.getFirst().line() > row.line() + 1);
    }

    /** Returns a column's number and name, for messages. */
    String describe(int column) {
        return (column + 1) + (header == null || header.cell(column).isEmpty() ? "" : " " + header.quote(column));
    }
}
