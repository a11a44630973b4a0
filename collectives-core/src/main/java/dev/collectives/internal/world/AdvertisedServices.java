package dev.collectives.internal.world;

import java.util.Map;

/**
 * What a process tells the others that it offers, besides collectives.
 *
 * @param jobs whether it has any {@link dev.collectives.CollectiveJob}
 * @param ports the TCP ports on its bind address at which tools reach it, by name
 */
public record AdvertisedServices(boolean jobs, Map<String, Integer> ports) {
    public static final AdvertisedServices NONE = new AdvertisedServices(false, Map.of());
}
