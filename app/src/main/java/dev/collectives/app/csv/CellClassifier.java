package dev.collectives.app.csv;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Classifies a cell before the file's decimal mark is known. */
final class CellClassifier {
    private static final Pattern MISSING =
            Pattern.compile("(?i)|-+|\\?|n/?a|nan|null|none|[+-]?inf(inity)?|#.+[!?]|#n/a");
    private static final Pattern INTEGER = Pattern.compile("-?\\d+");
    private static final Pattern ZERO_FRACTION = Pattern.compile("[.,]0+$");

    private CellClassifier() {}

    /** Returns whether the cells are the whole numbers from {@code first} up. */
    static boolean countFrom(int first, List<String> cells) {
        return IntStream.range(0, cells.size())
                .allMatch(i -> withoutZeroFraction(cells.get(i)).equals(String.valueOf(first + i)));
    }

    /** Turns {@code 7.0} into {@code 7}. A tool that holds all numbers as floats writes the former. */
    static String withoutZeroFraction(String cell) {
        return ZERO_FRACTION.matcher(cell).replaceFirst("");
    }

    /** Returns whether the cell has digits only, and perhaps a minus sign. */
    static boolean isInteger(String cell) {
        return INTEGER.matcher(cell).matches();
    }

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
