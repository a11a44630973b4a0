package dev.collectives.internal.inspect;

import java.util.List;
import java.util.Locale;

/** The reports that shells offer as commands. A command's name is its constant in lower case. */
public enum ReportKind {
    STATUS("Shows the world's state and its members"),
    GROUPS("Shows the open groups, and the calls in flight"),
    LANES("Shows the link and UCX's lanes to each peer"),
    PROTOCOLS("Shows the algorithm and protocol for each size, or explains one"),
    RCACHE("Shows the caches of attached and registered memory"),
    TOPOLOGY("Shows the distances between ranks and between devices"),
    FLIGHTRECORDER("Gathers every rank's last calls, and says who is stuck or slow");

    private static final Option JSON = new Option("json", boolean.class, "Prints what the Actuator endpoint gives");

    private final String description;

    /** An option of a report's command. */
    public record Option(String name, Class<?> type, String description) {}

    ReportKind(String description) {
        this.description = description;
    }

    public String command() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String description() {
        return description;
    }

    public List<Option> options() {
        return switch (this) {
            case PROTOCOLS ->
                List.of(
                        new Option("bytes", String.class, "Explains the choices at this size"),
                        new Option("op", String.class, "The operation to explain (default: allreduce)"),
                        new Option(
                                "memory",
                                String.class,
                                "The sender's memory: heap, native, shared or device (default: heap)"),
                        new Option("graphviz", boolean.class, "Prints the explanation as a Graphviz graph"),
                        JSON);
            case FLIGHTRECORDER ->
                List.of(new Option("trace", boolean.class, "Prints a timeline in Chrome's trace format"), JSON);
            default -> List.of(JSON);
        };
    }
}
