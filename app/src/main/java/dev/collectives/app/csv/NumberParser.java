package dev.collectives.app.csv;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the numbers of one file, which all have the same decimal mark. */
final class NumberParser {
    /** Sums of squares of larger numbers could overflow. */
    private static final double MAX_MAGNITUDE = 1e145;

    private final DecimalMark mark;

    /** Says how the mark was determined, for error messages. It is null if the mark is only the separator's default. */
    private final @Nullable String evidence;

    private NumberParser(DecimalMark mark, @Nullable String evidence) {
        this.mark = mark;
        this.evidence = evidence;
    }

    static NumberParser with(DecimalMark mark) {
        return new NumberParser(mark, "--decimal says");
    }

    /** Takes the mark from the first number that can be read only one way. */
    static NumberParser detect(List<CsvRow> rows, List<Integer> columns, DecimalMark defaultMark) {
        for (CsvRow row : rows) {
            for (int column : columns) {
                boolean point = DecimalMark.POINT.accepts(row.cell(column));
                if (point != DecimalMark.COMMA.accepts(row.cell(column))) {
                    String evidence = row.quote(column) + " in line " + row.line() + " shows";
                    return new NumberParser(point ? DecimalMark.POINT : DecimalMark.COMMA, evidence);
                }
            }
        }
        return new NumberParser(defaultMark, null);
    }

    double read(CsvRow row, int column) {
        String cell = row.cell(column);
        if (cell.isEmpty()) {
            throw row.error(column, "a number is missing");
        }
        if (!mark.accepts(cell)) {
            throw row.error(
                    column,
                    mark.other().accepts(cell)
                            ? "%s does not have the decimal %s that %s"
                                    .formatted(row.quote(column), mark.label(), evidence)
                            : row.quote(column) + " is not a number");
        }
        if (evidence == null && mark.other().occursIn(cell)) {
            throw row.error(
                    column,
                    row.quote(column) + " may have decimals or thousands. Pass --decimal point or --decimal comma");
        }
        double value = mark.parse(cell);
        if (Math.abs(value) > MAX_MAGNITUDE) {
            throw row.error(column, row.quote(column) + " is too large to compute with");
        }
        return value;
    }
}
