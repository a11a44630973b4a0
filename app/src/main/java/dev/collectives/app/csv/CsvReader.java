package dev.collectives.app.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the numeric columns of a CSV file. It reports what it leaves out, and rejects a file that is ambiguous. */
public final class CsvReader {
    private final CsvStructure structure;
    private final List<String> notices = new ArrayList<>();

    private CsvReader(CsvStructure structure) {
        this.structure = structure;
    }

    /**
     * Reads a whole file.
     *
     * @param decimal the decimal mark, or null to detect it
     * @throws CsvException if the file is broken or ambiguous
     */
    public static NumericTable read(byte[] file, @Nullable DecimalMark decimal) {
        String text = TextDecoder.decode(file);
        Optional<Separator> declared = Separator.declaredIn(text);
        Separator separator = declared.orElseGet(() -> Separator.guess(text));
        CsvReader reader = new CsvReader(CsvStructure.of(separator.split(text)));
        if (declared.isEmpty() && separator == Separator.COMMA) {
            reader.rejectAmbiguousCommas();
        }
        return reader.read(separator, decimal);
    }

    private NumericTable read(Separator separator, @Nullable DecimalMark decimal) {
        List<CsvRow> data = structure.data();
        if (!structure.title().isEmpty()) {
            notices.add("left out the title, up to line "
                    + structure.title().getLast().line());
        }
        CsvRow totals = structure.totals();
        if (totals != null) {
            notices.add("left out the totals in line " + totals.line());
        }
        List<Integer> columns = numberColumns();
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
        return new NumericTable(rows, notices);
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
                    "'%s' may be one number or two. Add a first line of sep=; for one, or of sep=, for two"
                            .formatted(String.join(",", first.cells())));
        }
    }

    /**
     * Returns the numeric columns. A column is left out only if most of it is text, so that a typo in a number is
     * reported.
     */
    private List<Integer> numberColumns() {
        List<Integer> columns = new ArrayList<>();
        for (int column = 0; column < structure.width(); column++) {
            List<String> cells = cells(column);
            long numbers = cells.stream().filter(CellClassifier::isNumber).count();
            if (cells.stream().allMatch(String::isEmpty)) {
                notices.add("left out column " + structure.describe(column) + ", which is empty");
            } else if (numbers == 0
                    || numbers < cells.stream().filter(CellClassifier::isText).count()) {
                notices.add("left out column " + structure.describe(column) + ", which is text");
            } else if (column == 0 && isRowIndex(cells)) {
                notices.add("left out column 1, which has no name and counts the rows");
            } else {
                columns.add(column);
            }
        }
        if (columns.isEmpty()) {
            throw structure.data().getFirst().error(0, "no column holds numbers");
        }
        return columns;
    }

    /** Returns whether the column is the row index that pandas (from 0) and R (from 1) save with a table. */
    private boolean isRowIndex(List<String> cells) {
        CsvRow header = structure.header();
        int first = cells.getFirst().equals("0") ? 0 : 1;
        return header != null
                && header.cell(0).isEmpty()
                && IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(String.valueOf(first + i)));
    }

    private List<String> cells(int column) {
        return structure.data().stream().map(row -> row.cell(column)).toList();
    }
}
