package dev.collectives.internal.tooling;

import dev.collectives.internal.inspect.TextTable;
import java.util.List;

/** Formats a tool's own output as the library's reports do. */
public final class TerminalText {
    private TerminalText() {}

    /** Returns the rows in aligned columns. Each row has as many cells as there are headings. */
    public static String table(List<String> headings, List<List<String>> rows) {
        TextTable table = new TextTable(headings.toArray());
        rows.forEach(row -> table.row(row.toArray()));
        return table.toString();
    }

    /** Returns text from another process as one line, without characters that could control a terminal. */
    public static String line(String text) {
        return TextTable.sanitize(text.replace('\n', ' '));
    }
}
