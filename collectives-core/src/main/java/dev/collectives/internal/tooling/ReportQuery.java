package dev.collectives.internal.tooling;

import dev.collectives.internal.inspect.ReportKind;
import dev.collectives.internal.inspect.ReportRequest;
import java.util.Map;

/**
 * Asks a rank for one of its reports. It travels as JSON between tools and nodes of any release, so its components keep
 * their names.
 *
 * @param view the report's command in capitals, such as {@code STATUS}
 * @param options the command's options by name. A size is in bytes
 */
public record ReportQuery(String view, Map<String, String> options) {
    /** Asks for the world's status as JSON. */
    public static final ReportQuery STATUS = new ReportQuery(ReportKind.STATUS.name(), Map.of("json", "true"));

    /** Throws {@link IllegalArgumentException} for an unknown report or bad options. */
    public ReportQuery {
        ReportRequest _ = request(view, options);
    }

    ReportRequest request() {
        return request(view, options);
    }

    private static ReportRequest request(String view, Map<String, String> options) {
        return new ReportRequest(ReportKind.valueOf(view), options);
    }
}
