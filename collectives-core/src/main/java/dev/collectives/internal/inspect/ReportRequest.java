package dev.collectives.internal.inspect;

import dev.collectives.internal.algorithm.Collective;
import java.util.Map;
import java.util.Optional;

/**
 * A request for a report, as a command line gives it. A shell sends it to a node as JSON, so the component names are
 * fixed.
 *
 * @param options the values by the names of {@link ReportKind#options}. A size is in bytes
 */
public record ReportRequest(ReportKind view, Map<String, String> options) {
    /**
     * Throws {@link IllegalArgumentException} for bad options, so that a command can reject them before it joins a
     * world.
     */
    public ReportRequest {
        if (Boolean.parseBoolean(options.get("graphviz"))
                && (Boolean.parseBoolean(options.get("json")) || !options.containsKey("bytes"))) {
            throw new IllegalArgumentException("--graphviz needs --bytes, and no --json");
        }
        Collective.operationNamed(options.getOrDefault("op", "allreduce"));
        Inspector.memoryKind(options.getOrDefault("memory", "heap"));
        if (!options.containsKey("bytes") && (options.containsKey("op") || options.containsKey("memory"))) {
            throw new IllegalArgumentException("--op and --memory need --bytes");
        }
        if (!options.getOrDefault("bytes", "0").matches("\\d{1,18}")) {
            throw new IllegalArgumentException("--bytes must be a size of 0 or more, but is " + options.get("bytes"));
        }
    }

    /** Returns the output, or empty if the world cannot be inspected at the moment. */
    public Optional<String> render(Inspector inspector) {
        return report(inspector)
                .map(report -> isOn("graphviz")
                        ? ((SelectionReport) report).graphviz()
                        : isOn("json") ? report.json() : report.text());
    }

    private Optional<? extends Report> report(Inspector inspector) {
        String bytes = options.get("bytes");
        return switch (view) {
            case STATUS -> Optional.of(inspector.status());
            case GROUPS -> inspector.groups();
            case LANES -> inspector.lanes();
            case PROTOCOLS ->
                bytes == null
                        ? inspector.protocols()
                        : inspector.explain(
                                options.getOrDefault("op", "allreduce"),
                                Long.parseLong(bytes),
                                options.getOrDefault("memory", "heap"));
            case RCACHE -> inspector.rcache();
            case TOPOLOGY -> inspector.topology();
            case FLIGHTRECORDER -> isOn("trace") ? inspector.timeline() : inspector.flight();
        };
    }

    private boolean isOn(String flag) {
        return Boolean.parseBoolean(options.get(flag));
    }
}
