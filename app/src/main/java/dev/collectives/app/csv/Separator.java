package dev.collectives.app.csv;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * The character between cells, in the order of preference. Commas and spaces come last, because they also occur in
 * numbers and prose.
 */
public enum Separator {
    TAB('\t'),
    SEMICOLON(';'),
    COMMA(','),
    /** Any run of spaces and tabs. */
    SPACE(' '),
    /** Each line is one cell, since the reader refuses text that has this character. */
    NONE('\0');

    private static final List<Separator> PUNCTUATION = List.of(TAB, SEMICOLON, COMMA);
    private static final Pattern BLANKS = Pattern.compile("[ \t]+");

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
                ? PUNCTUATION.stream()
                        .filter(s -> s.occursIn(declaration.group(1)))
                        .findFirst()
                : Optional.empty();
    }

    /** Returns the first separator that yields numbers and a clean header, or else the first that yields numbers. */
    static Separator guess(String text) {
        List<Separator> possible = PUNCTUATION.stream()
                .filter(separator -> splitsOffNumbers(separator.sample(text)))
                .toList();
        return possible.stream()
                .filter(separator -> hasCleanHeader(separator.sample(text)))
                .findFirst()
                .orElseGet(() -> {
                    if (possible.isEmpty()) {
                        return splitsOffNumbers(SPACE.sample(text)) ? SPACE : COMMA;
                    }
                    return possible.getFirst() == COMMA && commasAreWithinNumbers(text) ? SPACE : possible.getFirst();
                });
    }

    /** Returns whether the rows are like {@code 1,5 2,5}, and not like {@code 1, 5}. */
    private static boolean commasAreWithinNumbers(String text) {
        List<CsvRow> sample = SPACE.sample(text);
        return splitsOffNumbers(sample)
                && sample.stream()
                        .dropWhile(row -> !row.hasNumber())
                        .flatMap(row -> row.cells().stream())
                        .filter(COMMA::occursIn)
                        .allMatch(
                                cell -> CellClassifier.isNumber(cell) && !cell.startsWith(",") && !cell.endsWith(","));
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
        return PUNCTUATION.stream().anyMatch(separator -> separator.occursIn(cell));
    }

    private boolean occursIn(String text) {
        return text.indexOf(character) >= 0;
    }

    /** Parses the first rows leniently, because quotes look broken under the wrong separator. */
    private List<CsvRow> sample(String text) {
        return split(text, format().setTrailingData(true).setLenientEof(true).get(), SAMPLE_ROWS).stream()
                .filter(row -> !row.isComment())
                .toList();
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
        String table = DECLARATION.matcher(text).replaceFirst("");
        if (this == SPACE) {
            table = BLANKS.matcher(table)
                    .replaceAll(" ")
                    .lines()
                    .map(String::strip)
                    .collect(joining("\n"));
        }
        try (CSVParser parser = CSVParser.parse(table, format)) {
            for (Iterator<CSVRecord> records = parser.iterator(); rows.size() < max && records.hasNext(); ) {
                CsvRow row = row(line, records.next());
                if (row.width() > 0) {
                    rows.add(row);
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

    /** A comment needs a space after its {@code #}, as numpy writes it, since a name or a label may start with one. */
    private CsvRow row(long line, CSVRecord record) {
        List<String> cells = new ArrayList<>(record.stream().map(String::strip).toList());
        boolean isComment =
                this == SPACE ? cells.getFirst().equals("#") : cells.getFirst().startsWith("# ");
        if (isComment && this == SPACE) {
            cells.removeFirst();
        } else if (isComment) {
            cells.set(0, cells.getFirst().substring(1).strip());
        }
        while (!cells.isEmpty() && cells.getLast().isEmpty()) {
            cells.removeLast();
        }
        return new CsvRow(line, cells, isComment);
    }

    /** Counts the cells before the broken one, since the parser does not report the column. */
    private int cellsBeforeError(String line) {
        String cell = "\\G *+(?:\"(?:[^\"]|\"\")*+\" *|(?!\")[^" + character + "]*)" + character;
        return (int) Pattern.compile(cell).matcher(line).results().count();
    }
}
