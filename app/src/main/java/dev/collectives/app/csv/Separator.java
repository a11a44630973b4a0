package dev.collectives.app.csv;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * The character between cells. Commas come last in the order of preference, because they also occur in numbers and
 * prose.
 */
enum Separator {
    TAB('\t'),
    SEMICOLON(';'),
    COMMA(',');

    /** Excel's way to name the separator, in the first line. */
    private static final Pattern DECLARATION = Pattern.compile("\\A\"?sep=([\t;,])\"?(?=\\R)");

    private static final int SAMPLE_ROWS = 200;

    private final char character;

    Separator(char character) {
        this.character = character;
    }

    static Optional<Separator> declaredIn(String text) {
        Matcher declaration = DECLARATION.matcher(text);
        return declaration.lookingAt()
                ? Arrays.stream(values())
                        .filter(s -> s.occursIn(declaration.group(1)))
                        .findFirst()
                : Optional.empty();
    }

    /** Returns the first separator that yields numbers and a clean header, or else the first that yields numbers. */
    static Separator guess(String text) {
        List<Separator> possible = Arrays.stream(values())
                .filter(separator -> splitsOffNumbers(separator.sample(text)))
                .toList();
        return possible.stream()
                .filter(separator -> hasCleanHeader(separator.sample(text)))
                .findFirst()
                .orElse(possible.isEmpty() ? COMMA : possible.getFirst());
    }

    /** Returns the rows that are not blank. */
    List<CsvRow> split(String text) {
        return split(text, format().get(), Integer.MAX_VALUE);
    }

    /** Returns the decimal mark that spreadsheets use with this separator. */
    DecimalMark defaultMark() {
        return this == SEMICOLON ? DecimalMark.COMMA : DecimalMark.POINT;
    }

    private static boolean splitsOffNumbers(List<CsvRow> sample) {
        List<CsvRow> split = sample.stream().filter(row -> row.width() > 1).toList();
        return split.size() * 2 >= sample.size() && split.stream().anyMatch(CsvRow::hasNumber);
    }

    private static boolean hasCleanHeader(List<CsvRow> sample) {
        int width = CsvStructure.mostCommonWidth(sample);
        return sample.stream()
                .takeWhile(row -> !row.hasNumber())
                .anyMatch(row -> row.width() == width && row.cells().stream().noneMatch(Separator::anyOccursIn));
    }

    private static boolean anyOccursIn(String cell) {
        return Arrays.stream(values()).anyMatch(separator -> separator.occursIn(cell));
    }

    private boolean occursIn(String text) {
        return text.indexOf(character) >= 0;
    }

    /** Parses the first rows leniently, because quotes look broken under the wrong separator. */
    private List<CsvRow> sample(String text) {
        return split(text, format().setTrailingData(true).setLenientEof(true).get(), SAMPLE_ROWS);
    }

    private CSVFormat.Builder format() {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(character)
                .setIgnoreEmptyLines(false)
                .setIgnoreSurroundingSpaces(true);
    }

    private List<CsvRow> split(String text, CSVFormat format, int max) {
        List<CsvRow> rows = new ArrayList<>();
        long line = 1;
        try (CSVParser parser = CSVParser.parse(DECLARATION.matcher(text).replaceFirst(""), format)) {
            for (Iterator<CSVRecord> records = parser.iterator(); rows.size() < max && records.hasNext(); ) {
                List<String> cells = new ArrayList<>(
                        records.next().stream().map(String::strip).toList());
                while (!cells.isEmpty() && cells.getLast().isEmpty()) {
                    cells.removeLast();
                }
                if (!cells.isEmpty()) {
                    rows.add(new CsvRow(line, cells));
                }
                line = parser.getCurrentLineNumber() + 1;
            }
        } catch (IOException | UncheckedIOException e) {
            String broken = text.lines().skip(line - 1).findFirst().orElse("");
            throw new CsvException(
                    line, cellsBeforeError(broken), "a cell that starts with a quote does not end with one");
        }
        return rows;
    }

    /** Counts the cells before the broken one, since the parser does not report the column. */
    private int cellsBeforeError(String line) {
        String cell = "\\G *+(?:\"(?:[^\"]|\"\")*+\" *|(?!\")[^" + character + "]*)" + character;
        return (int) Pattern.compile(cell).matcher(line).results().count();
    }
}
