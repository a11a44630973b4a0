package dev.collectives.app.csv;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a file. The reader detects whatever is null.
 *
 * @param columns the names, numbers and ranges of the columns to read, or none for all that hold measurements
 */
public record CsvOptions(
        @Nullable Separator separator,
        @Nullable DecimalMark decimal,
        @Nullable Header header,
        List<String> columns) {
    public static final CsvOptions DETECT = new CsvOptions(null, null, null, List.of());

    /** Whether the table's first row names its columns. */
    public enum Header {
        YES,
        NO
    }
}
