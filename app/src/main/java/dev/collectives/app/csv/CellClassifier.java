package dev.collectives.app.csv;

import java.util.regex.Pattern;

/** Classifies a cell before the file's decimal mark is known. */
final class CellClassifier {
    private static final Pattern MISSING =
            Pattern.compile("(?i)|-+|\\?|n/?a|nan|null|none|[+-]?inf(inity)?|#.+[!?]|#n/a");

    private CellClassifier() {}

    static boolean isNumber(String cell) {
        return DecimalMark.POINT.accepts(cell) || DecimalMark.COMMA.accepts(cell);
    }

    /** Returns whether the cell is a placeholder for a missing number, such as {@code NA} or {@code #DIV/0!}. */
    static boolean isMissing(String cell) {
        return MISSING.matcher(cell).matches();
    }

    static boolean isText(String cell) {
        return !isNumber(cell) && !isMissing(cell);
    }
}
