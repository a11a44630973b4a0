package dev.collectives.internal.group;

/** Which ranks are in a named group with this one: those with the same color, on the same host or socket if so asked. */
public record Grouping(By by, int color) {

    /** What divides the ranks, besides the color. */
    public enum By {
        COLOR,
        HOST,
        SOCKET
    }
}
