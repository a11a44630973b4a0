package dev.collectives.internal.inspect;

/** A snapshot of one rank's insides. Its components are what endpoints and {@code --json} print. */
public interface Report {
    /** The same for a terminal. */
    String text();
}
