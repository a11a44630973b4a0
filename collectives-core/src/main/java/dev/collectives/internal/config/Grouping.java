package dev.collectives.internal.config;

/** Says which ranks form a named group: those with the same color and, if asked for, the same host or socket. */
public record Grouping(By by, int color) {

    /** What divides the ranks, besides the color. */
    public enum By {
        COLOR,
        HOST,
        SOCKET
    }
}
