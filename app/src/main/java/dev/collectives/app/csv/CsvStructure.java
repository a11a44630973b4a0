package dev.collectives.app.csv;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.collectives.app.csv.CsvOptions.Header;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a file, from the top: a title of any number of rows, perhaps a header, the data, and perhaps totals.
 * Comments may be anywhere.
 *
 * @param width the columns that the header names, or else those that most rows have
 */
record CsvStructure(
        List<CsvRow> title,
        @Nullable CsvRow header,
        List<CsvRow> data,
        List<CsvRow> totals,
        List<CsvRow> comments,
        int width) {
    private static final Pattern TOTALS = Pattern.compile(
            "(?is)((grand |sub)?total[se]?|sum(me|a)?|gesamt(summe)?)\\b.*|(all|average|mean|overall)( ?[:(].*)?");
    private static final Pattern YEAR = Pattern.compile("(19|20)\\d\\d");

    static CsvStructure of(List<CsvRow> file, @Nullable Header declared) {
        List<CsvRow> rows = file.stream().filter(row -> !row.isComment()).toList();
        List<CsvRow> comments = file.stream().filter(CsvRow::isComment).toList();
        if (rows.isEmpty()) {
            throw new CsvException(comments.isEmpty() ? "the file is empty" : "the file has only comments");
        }
        if (rows.stream().noneMatch(CsvRow::hasNumber)) {
            throw rows.getLast()
                    .error(0, "the file has no numbers, in cells parted by commas, semicolons, tabs or spaces");
        }
        int width = mostCommonWidth(rows);
        List<CsvRow> above = rows.stream().takeWhile(row -> !isData(row, width)).toList();
        int header = declared == Header.NO ? -1 : findHeader(above, width);
        if (header < 0 && declared != Header.NO && above.size() < rows.size() - 1) {
            boolean isHeader =
                    declared == Header.YES || startsWithNumericHeader(rows.subList(above.size(), rows.size()));
            header = isHeader ? above.size() : -1;
        }
        if (header >= 0) {
            CsvRow names = rows.get(header);
            return of(rows.subList(0, header), names, rows.subList(header + 1, rows.size()), comments, names.width());
        }
        // Without a header, every row that has a number counts as data, so that a broken first row is reported.
        int first = (int) above.stream().takeWhile(row -> !row.hasNumber()).count();
        // numpy writes the header as a comment.
        CsvRow names = comments.stream()
                .filter(row -> row.line() == rows.get(first).line() - 1 && row.width() == width && !row.hasNumber())
                .findFirst()
                .orElse(null);
        return of(
                rows.subList(0, first),
                names,
                rows.subList(first, rows.size()),
                comments.stream().filter(row -> !row.equals(names)).toList(),
                width);
    }

    private static CsvStructure of(
            List<CsvRow> title, @Nullable CsvRow header, List<CsvRow> rest, List<CsvRow> comments, int width) {
        int end = rest.size();
        while (end > 1 && endsWithTotals(rest.subList(0, end))) {
            end--;
        }
        return new CsvStructure(title, header, rest.subList(0, end), rest.subList(end, rest.size()), comments, width);
    }

    /** A label that several rows have is a category of the data. */
    private static boolean endsWithTotals(List<CsvRow> rows) {
        String last = label(rows.getLast());
        return looksLikeTotals(rows.getLast())
                && rows.stream().filter(row -> label(row).equals(last)).count() == 1;
    }

    static boolean looksLikeTotals(CsvRow row) {
        return TOTALS.matcher(label(row)).matches();
    }

    private static String label(CsvRow row) {
        return row.cells().stream().filter(cell -> !cell.isEmpty()).findFirst().orElse("");
    }

    /** Returns whether the row's numbers count from 0, as pandas' names for columns do, or are successive years. */
    static boolean numbersMayBeNames(CsvRow row) {
        List<String> numbers =
                row.cells().stream().filter(CellClassifier::isNumber).toList();
        if (numbers.size() > 1 && YEAR.matcher(numbers.getFirst()).matches()) {
            return CellClassifier.countFrom(Integer.parseInt(numbers.getFirst()), numbers);
        }
        return !numbers.isEmpty() && CellClassifier.countFrom(0, numbers);
    }

    /**
     * Returns whether the first row names the columns although it has numbers. pandas leaves the cell above its row
     * index empty.
     *
     * @throws CsvException if that row has the file's only integers, and nothing else tells what it is
     */
    private static boolean startsWithNumericHeader(List<CsvRow> rows) {
        CsvRow first = rows.getFirst();
        List<CsvRow> below = rows.subList(1, rows.size());
        boolean mayBeNames = numbersMayBeNames(first);
        if (first.cell(0).isEmpty() && (mayBeNames || CellClassifier.countFrom(0, CsvRow.column(below, 0)))) {
            return true;
        }
        if (!mayBeNames) {
            return false;
        }
        boolean namesANumber = IntStream.range(0, first.width())
                .anyMatch(column -> CellClassifier.isText(first.cell(column))
                        && CsvRow.column(below, column).stream().allMatch(CellClassifier::isNumber));
        if (!namesANumber
                && first.cells().stream().filter(CellClassifier::isInteger).count() > 1
                && below.stream().flatMap(row -> row.cells().stream()).noneMatch(CellClassifier::isInteger)) {
            throw first.error(0, "this row may be data, or name the columns. Pass --header no or --header yes");
        }
        return namesANumber;
    }

    /** Between spaces, the empty name of a row index cannot be seen. R's write.table and pandas' to_string have one. */
    CsvStructure withUnnamedIndex() {
        List<String> first = CsvRow.column(data, 0);
        if (header == null
                || mostCommonWidth(data) != width + 1
                || !(CellClassifier.countFrom(0, first) || CellClassifier.countFrom(1, first))) {
            return this;
        }
        List<String> names =
                Stream.concat(Stream.of(""), header.cells().stream()).toList();
        return new CsvStructure(title, new CsvRow(header.line(), names, false), data, totals, comments, width + 1);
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

    /** Returns a column's name, which may be empty. */
    String name(int column) {
        return header == null ? "" : header.cell(column);
    }

    /** Returns a column's number and name, for messages. */
    String describe(int column) {
        return (column + 1) + (name(column).isEmpty() ? "" : " " + CsvRow.quote(name(column)));
    }
}
