package dev.collectives.internal.wire;

/**
 * An optional behaviour that a process announces besides its wire version. Two ranks use only the features that both
 * have.
 */
public enum Feature {
    /** The answer to {@code Open} carries a probe, so that a pair uses rings in both directions or in neither. */
    MUTUAL_RINGS("mutual-rings"),
    /** The process answers requests for the logs of its latest calls. */
    FLIGHT_RECORDS("flight-records"),
    /** The ranks of a mean sum again, in doubles, where a sum is not finite. */
    WIDE_MEANS("wide-means"),
    /** A collective compares types only where elements move. */
    UNTYPED_EMPTY_BLOCKS("untyped-empty-blocks"),
    /** The process takes part in rounds of jobs. Only a process that has jobs announces this. */
    JOBS("jobs"),

    /** A sender's rings lie in one segment, and borrow their data areas from it. */
    POOLED_RINGS("pooled-rings"),
    /** A point-to-point header may hold a short payload. */
    INLINE_MESSAGES("inline-messages"),
    /** The process runs compressed operators, with the first algorithm and layouts for them. */
    COMPRESSION("compression"),
    /** A zero-copy message may offer device memory. */
    DEVICE_IPC("device-ipc"),
    /** A message's tag may be negative, which makes it the library's own. No wildcard matches such a tag. */
    HIDDEN_TAGS("hidden-tags");

    private final String label;

    Feature(String label) {
        this.label = label;
    }

    /** Returns the feature's name on the wire. */
    public String label() {
        return label;
    }
}
