package dev.collectives.app.csv;

import java.util.Locale;
import java.util.regex.Pattern;

/** A way to write numbers: 1,234.5 or 1.234,5. Either may also group thousands with spaces or apostrophes. */
public enum DecimalMark {
    POINT('.', ','),
    COMMA(',', '.');

    private static final char MINUS_SIGN = '\u2212';
    private static final String OTHER_GROUPINGS = " '\u2019\u00a0\u202f";

    private final char mark;
    private final Pattern number;

    DecimalMark(char mark, char grouping) {
        this.mark = mark;
        String sign = "[-+" + MINUS_SIGN + "]?";
        String whole = "(?:\\d+|[1-9]\\d{0,2}(?:[" + grouping + OTHER_GROUPINGS + "]\\d{3})++)";
        String fraction = "[" + mark + "]";
        String digits = "(?:" + whole + "(?:" + fraction + "\\d*)?|" + fraction + "\\d+)";
        String negativeInAccounts = "\\(" + digits + "\\)|" + digits + "-";
        number = Pattern.compile(sign + digits + "(?:[eE]" + sign + "\\d+)?|" + negativeInAccounts);
    }

    boolean accepts(String cell) {
        return number.matcher(cell).matches();
    }

    /** Returns the value of a cell that this mark {@link #accepts}. */
    double parse(String cell) {
        if (cell.endsWith(")") || cell.endsWith("-")) {
            return -parse(cell.replaceAll("[()-]", ""));
        }
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < cell.length(); i++) {
            char c = cell.charAt(i);
            if (c == mark) {
                plain.append('.');
            } else if (c == '-' || c == MINUS_SIGN) {
                plain.append('-');
            } else if (Character.isLetterOrDigit(c)) {
                plain.append(c);
            }
        }
        return Double.parseDouble(plain.toString());
    }

    boolean occursIn(String cell) {
        return cell.indexOf(mark) >= 0;
    }

    DecimalMark other() {
        return this == POINT ? COMMA : POINT;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
