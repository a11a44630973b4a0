package dev.collectives.internal.inspect;

import tools.jackson.databind.json.JsonMapper;

/** A snapshot of one rank's insides. Its components are what endpoints and {@code --json} print. */
public interface Report {
    /** The same for a terminal. */
    String text();

    default String json() {
        return JsonMapper.shared().writeValueAsString(this);
    }
}
