package dev.collectives.app.csv;

/** A file is broken or ambiguous. The message is one line. */
public final class CsvException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CsvException(String problem) {
        super(problem);
    }

    /** The line counts from 1, and the index of the column from 0. */
    CsvException(long line, int column, String problem) {
        super("line " + line + ", column " + (column + 1) + ": " + problem);
    }
}
