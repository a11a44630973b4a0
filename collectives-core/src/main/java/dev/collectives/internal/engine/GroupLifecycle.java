package dev.collectives.internal.engine;

/**
 * The life cycle of a group on one rank.
 *
 * <pre>
 *   OPEN ---- close, leave ----&gt; CLOSING ---- no work left ----&gt; RELEASED
 *     |                             ^
 *     | failure                     | close, leave
 *     v                             |
 *   FAILED -------------------------+
 * </pre>
 *
 * <p>A failure takes time. The watchdog halts all transfers at once, but the group stays {@link #OPEN} until the ranks
 * have agreed on the cause and the links have released the user's buffers. A group that fails while it is
 * {@link #CLOSING} fails its pending work too, but its failure is neither counted nor logged.
 */
enum GroupLifecycle {
    /** The group takes calls and messages. */
    OPEN,

    /** Calls and messages throw the group's failure. Its survivors can still agree on a successor. */
    FAILED,

    /** The group takes nothing new, and finishes or fails what is pending. */
    CLOSING,

    /** The group has given up its channels and its scratch, and the engine no longer lists it. */
    RELEASED;

    boolean isClosed() {
        return this == CLOSING || this == RELEASED;
    }

    GroupLifecycle afterClose() {
        return this == RELEASED ? RELEASED : CLOSING;
    }
}
