package dev.collectives.internal.link;

/** The kinds of {@link Link}. Reports and metrics list them in this order. */
public enum LinkKind {
    SHARED_MEMORY("shared memory"),
    UCX("ucx"),
    SOCKET("socket");

    private final String label;

    LinkKind(String label) {
        this.label = label;
    }

    /** Returns the name that reports and health details show. */
    public String label() {
        return label;
    }

    /** Returns the value of the {@code link} tag of metrics. */
    public String tag() {
        return label.replace(' ', '-');
    }
}
