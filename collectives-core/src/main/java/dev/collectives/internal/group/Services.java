package dev.collectives.internal.group;

import java.util.Map;

/**
 * What a process offers beside its calls.
 *
 * @param jobs whether it has any {@link dev.collectives.CollectiveJob}
 * @param ports by name, where tools reach it on its bind address
 */
public record Services(boolean jobs, Map<String, Integer> ports) {
    public static final Services NONE = new Services(false, Map.of());
}
