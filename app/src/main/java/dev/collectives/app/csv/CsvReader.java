package dev.collectives.app.csv;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Reads the numeric columns of a CSV file. It reports what it uses and what it leaves out, and rejects a file that is
 * ambiguous.
 */
public final class CsvReader {
    private final CsvStructure structure;
    private final Separator separator;
    private final List<String> notices = new ArrayList<>();

    private CsvReader(CsvStructure structure, Separator separator) {
        this.structure = structure;
        this.separator = separator;
    }

    /**
     * Reads a whole file.
     *
     * @throws CsvException if the file is broken or ambiguous, or lacks a column that the options name
     */
    public static NumericTable read(byte[] file, CsvOptions options) {
        String text = TextDecoder.decode(file);
        Optional<Separator> declared = Optional.ofNullable(options.separator()).or(() -> Separator.declaredIn(text));
        Separator separator = declared.orElseGet(() -> Separator.guess(text));
        CsvStructure structure = CsvStructure.of(separator.split(text), options.header());
        CsvReader reader =
                new CsvReader(separator == Separator.SPACE ? structure.withUnnamedIndex() : structure, separator);
        if (declared.isEmpty() && separator == Separator.COMMA) {
            reader.rejectAmbiguousCommas();
        } else if (declared.isEmpty() && separator == Separator.SPACE) {
            reader.rejectAmbiguousSpaces(text.lines().toList());
        }
        return reader.read(options);
    }

    private NumericTable read(CsvOptions options) {
        List<CsvRow> data = structure.data();
        reportRows();
        if (options.header() == null && structure.header() == null && CsvStructure.numbersMayBeNames(data.getFirst())) {
            notices.add("used line %s as data. If it names the columns, pass --header yes"
                    .formatted(data.getFirst().line()));
        }
        ColumnSelection selection = new ColumnSelection(structure);
        List<Integer> columns =
                options.columns().isEmpty() ? selection.detect(notices::add) : selection.resolve(options.columns());
        DecimalMark decimal = options.decimal();
        NumberParser numbers = decimal == null
                ? NumberParser.detect(data, columns, separator.defaultMark())
                : NumberParser.with(decimal);
        List<double[]> rows = new ArrayList<>();
        for (CsvRow row : data) {
            if (row.width() > structure.width()) {
                throw row.error(
                        structure.width(),
                        "this row has %s cells, but the table has %s columns"
                                .formatted(row.width(), structure.width()));
            }
            rows.add(columns.stream()
                    .mapToDouble(column -> numbers.read(row, column))
                    .toArray());
        }
        notices.add("used %s, from line %s to %s, and %s %s%s"
                .formatted(
                        data.size() == 1 ? "1 row" : data.size() + " rows",
                        data.getFirst().line(),
                        data.getLast().line(),
                        columns.size() == 1 ? "column" : "columns",
                        selection.describe(columns),
                        options.columns().isEmpty() ? ". --columns chooses others" : ""));
        return new NumericTable(rows, notices);
    }

    private void reportRows() {
        if (!structure.title().isEmpty()) {
            notices.add("left out the title, up to line "
                    + structure.title().getLast().line());
        }
        if (!structure.comments().isEmpty()) {
            notices.add("left out the lines that start with #, from line "
                    + structure.comments().getFirst().line());
        }
        structure.totals().forEach(row -> notices.add("left out the totals in line " + row.line()));
        structure.data().stream()
                .filter(CsvStructure::looksLikeTotals)
                .findFirst()
                .ifPresent(row -> notices.add("used line " + row.line() + " as data, though it looks like totals"));
    }

    /** One word above rows like {@code 1,5} may be a title above two columns, or the header of one. */
    private void rejectAmbiguousCommas() {
        CsvRow first = structure.data().getFirst();
        if (structure.header() == null
                && !structure.title().isEmpty()
                && structure.data().stream().allMatch(row -> DecimalMark.COMMA.accepts(String.join(",", row.cells())))
                && structure.width() == 2) {
            throw first.error(
                    0,
                    "%s may be one number or two. Pass --separator none or --separator comma"
                            .formatted(CsvRow.quote(String.join(",", first.cells()))));
        }
    }

    /** Spaces may also group thousands. No header settles that, since a name may have spaces too. */
    private void rejectAmbiguousSpaces(List<String> file) {
        List<String> lines = structure.data().stream()
                .map(row -> file.get((int) row.line() - 1).strip())
                .toList();
        String problem;
        if (lines.stream().allMatch(CellClassifier::isNumber)) {
            problem = "may be one number or several. Pass --separator none or --separator space";
        } else if (lines.stream()
                .flatMap(line -> Arrays.stream(line.split(",")))
                .allMatch(CellClassifier::isNumber)) {
            problem = "may be parted by spaces or by commas. Pass --separator space or --separator comma";
        } else {
            return;
        }
        for (int i = 0; i < lines.size(); i++) {
            if (structure.data().get(i).width() > 1) {
                throw structure.data().get(i).error(0, CsvRow.quote(lines.get(i)) + " " + problem);
            }
        }
    }
}
