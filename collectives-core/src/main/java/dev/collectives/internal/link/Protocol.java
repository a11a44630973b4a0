package dev.collectives.internal.link;

import java.util.Locale;

/** How a transfer moves. The sender chooses, and a receiver with any kind of memory accepts any. */
public enum Protocol {
    /** In the cache line of the ring's header. */
    INLINE,
    /** Through the ring, out of which the receiver reduces. */
    COPY,
    /** Not at all: the receiver reads the sender's shared buffer in place. */
    LEND,
    /** By UCX, from the user's own memory. */
    DIRECT,
    /** By UCX, from a staging buffer. */
    STAGED;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
