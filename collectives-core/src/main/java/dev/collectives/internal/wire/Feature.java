package dev.collectives.internal.wire;

/** What a release can do beyond its wire version. A pair of ranks uses those that both have. */
public enum Feature {
    /** The answer to a ring's offer carries a probe, so that a pair has rings both ways or neither. */
    MUTUAL_RINGS("mutual-rings"),
    /** It answers a request for the logs of its last calls. */
    FLIGHT_RECORDS("flight-records"),
    /** It takes part in rounds of jobs. Only a process that has jobs announces it. */
    JOBS("jobs");

    private final String label;

    Feature(String label) {
        this.label = label;
    }

    /** Its name on the wire. */
    public String label() {
        return label;
    }
}
