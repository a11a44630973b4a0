package dev.collectives.app.csv;

import java.util.List;

/**
 * A CSV record that is not blank.
 *
 * @param line the line on which it starts, from 1
 * @param cells its cells, stripped of spaces and without the empty ones at the end
 * @param isComment whether it starts with {@code #}, which its cells then lack
 */
record CsvRow(long line, List<String> cells, boolean isComment) {
    private static final int MAX_QUOTE_LENGTH = 40;

    /** Returns the cells of a column. */
    static List<String> column(List<CsvRow> rows, int column) {
        return rows.stream().map(row -> row.cell(column)).toList();
    }

    int width() {
        return cells.size();
    }

    String cell(int column) {
        return column < width() ? cells.get(column) : "";
    }

    boolean hasNumber() {
        return cells.stream().anyMatch(CellClassifier::isNumber);
    }

    /** Returns a cell quoted for a message, shortened and on one line. */
    String quote(int column) {
        return quote(cell(column));
    }

    static String quote(String original) {
        String text = original.replaceAll("\\p{Cntrl}", " ");
        return "'" + (text.length() > MAX_QUOTE_LENGTH ? text.substring(0, MAX_QUOTE_LENGTH) + "..." : text) + "'";
    }

    CsvException error(int column, String problem) {
        return new CsvException(line, column, problem);
    }
}
