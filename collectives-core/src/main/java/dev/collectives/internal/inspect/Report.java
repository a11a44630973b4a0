package dev.collectives.internal.inspect;

import dev.collectives.internal.config.JsonSupport;

/**
 * A snapshot of one rank's internal state. Endpoints and {@code --json} print its record components, so their names are
 * fixed.
 */
public interface Report {
    /** Returns the report as text for a terminal. */
    String text();

    default String json() {
        return JsonSupport.find().orElseThrow().write(this);
    }
}
