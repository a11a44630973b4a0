package dev.collectives.internal.tooling.starter;

import dev.collectives.internal.inspect.StatusReport;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a tool needs to know of a world before it uses it.
 *
 * @param failure why the world is broken, if it is
 * @param size the number of ranks, or 0 if the world has not formed
 * @param text the output of the {@code status} command
 */
public record WorldSummary(boolean isForming, @Nullable String failure, int size, String text) {
    /** Reads a node's answer to {@link dev.collectives.internal.tooling.ReportQuery#STATUS}. */
    public static WorldSummary parse(String json) {
        StatusReport status = JsonMapper.shared().readValue(json, StatusReport.class);
        return new WorldSummary(
                status.state().equals("forming"),
                status.failure(),
                status.members().size(),
                status.text());
    }
}
