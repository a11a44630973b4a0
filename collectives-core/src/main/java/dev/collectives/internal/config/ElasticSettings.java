package dev.collectives.internal.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says how far a world may grow, and where its elastic jobs are saved.
 *
 * @param maxSize the most ranks; null if the world does not grow beyond its first size
 * @param directory the folder of the checkpoints; null for none
 * @param saveInterval the least time between two saves
 */
public record ElasticSettings(
        @Nullable Integer maxSize, @Nullable Path directory, Duration saveInterval) {
    public static final ElasticSettings DEFAULT = Settings.DEFAULT.elastic();

    /** A default has no entry, so that ranks of releases without these settings agree with it. */
    Map<String, String> agreed() {
        Map<String, String> agreed = new HashMap<>();
        if (maxSize != null) {
            agreed.put("collectives.cluster.max-size", maxSize.toString());
        }
        if (directory != null) {
            // Hosts may mount the folder at different paths.
            agreed.put("collectives.elastic.directory", "set");
        }
        return agreed;
    }
}
