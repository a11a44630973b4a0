package dev.collectives.internal.inspect;

import dev.collectives.internal.group.JsonSupport;

/** A snapshot of one rank's insides. Its components are what endpoints and {@code --json} print. */
public interface Report {
    /** The same for a terminal. */
    String text();

    default String json() {
        return JsonSupport.find().orElseThrow().write(this);
    }
}
