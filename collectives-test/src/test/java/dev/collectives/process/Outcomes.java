package dev.collectives.process;

import dev.collectives.CollectiveException;

/** The text by which a rank's process tells a test how a call ended. */
final class Outcomes {
    static final String OK = "ok";

    private Outcomes() {}

    /** Returns one line with the exception's simple name, the ranks that it blames, and its message. */
    static String of(Throwable thrown) {
        return "%s %s %s"
                .formatted(
                        thrown.getClass().getSimpleName(),
                        thrown instanceof CollectiveException e ? e.ranks() : "[]",
                        thrown.getMessage())
                .replace('\n', ' ');
    }

    /** Returns a pattern for the outcome on a rank that the others have evicted. */
    static String evicted(int rank) {
        return "PeerFailedException \\[" + rank + "] (?=.*this rank).*others have given (it )?up.*";
    }
}
