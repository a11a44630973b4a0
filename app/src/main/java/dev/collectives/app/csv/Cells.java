package dev.collectives.app.csv;

import java.util.regex.Pattern;

/** What a cell holds, before it is known how the file writes its numbers. */
final class Cells {
    private static final Pattern MISSING =
            Pattern.compile("(?i)|-+|\\?|n/?a|nan|null|none|[+-]?inf(inity)?|#.+[!?]|#n/a");

    private Cells() {}

    static boolean isNumber(String cell) {
        return DecimalMark.POINT.accepts(cell) || DecimalMark.COMMA.accepts(cell);
    }

    /** Whether it is what programs write where they have no number. */
    static boolean isMissing(String cell) {
        return MISSING.matcher(cell).matches();
    }

    static boolean isText(String cell) {
        return !isNumber(cell) && !isMissing(cell);
    }
}
