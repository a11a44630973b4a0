package dev.collectives.internal.wire;

import dev.collectives.ucx.BuildVersions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The versions and features that a process announces to its peers.
 *
 * @param ucx the UCX version, or empty in a world of one and on the socket link
 * @param features the features' labels. They are strings so that a later release's features are kept
 * @param algorithms each algorithm's revision, by name
 */
public record Capabilities(
        String release,
        int oldestWire,
        int newestWire,
        String ucx,
        List<String> features,
        Map<String, Integer> algorithms) {
    public static final int NEWEST_WIRE = 1;

    /** A release supports the four wire versions before its own. */
    public static final int OLDEST_WIRE = Math.max(1, NEWEST_WIRE - 4);

    public Capabilities {
        features = List.copyOf(features);
        algorithms = Collections.unmodifiableSortedMap(new TreeMap<>(algorithms));
    }

    public static Capabilities ofThisRelease(String ucx, Map<String, Integer> algorithms) {
        return new Capabilities(
                BuildVersions.library(),
                OLDEST_WIRE,
                NEWEST_WIRE,
                ucx,
                Stream.of(Feature.values()).map(Feature::label).toList(),
                algorithms);
    }

    public Capabilities without(Feature feature) {
        return new Capabilities(
                release,
                oldestWire,
                newestWire,
                ucx,
                features.stream()
                        .filter(label -> !label.equals(feature.label()))
                        .toList(),
                algorithms);
    }

    public boolean has(Feature feature) {
        return features.contains(feature.label());
    }

    /** Returns the newest wire version that both support, if there is one. */
    public OptionalInt wireWith(Capabilities other) {
        int newest = Math.min(newestWire, other.newestWire);
        return newest >= Math.max(oldestWire, other.oldestWire) ? OptionalInt.of(newest) : OptionalInt.empty();
    }

    public boolean shares(Feature feature, Capabilities other) {
        return has(feature) && other.has(feature);
    }

    /** Returns a phrase such as {@code release 1.4.0 speaks wire versions 2 to 6}. */
    public String describeWire() {
        return "release %s speaks wire %s"
                .formatted(
                        release,
                        oldestWire == newestWire
                                ? "version " + newestWire
                                : "versions " + oldestWire + " to " + newestWire);
    }

    void write(WireWriter out) {
        out.text(release).int32(newestWire).text(ucx).list(features, out::text);
        out.list(
                algorithms.entrySet(), algorithm -> out.text(algorithm.getKey()).int32(algorithm.getValue()));
    }

    /** The caller passes the oldest version, because that is stored in the record's envelope. */
    static Capabilities read(int oldestWire, WireReader in) {
        return new Capabilities(
                in.text(), oldestWire, in.int32(), in.text(), in.list(in::text), in.map(in::text, in::int32));
    }
}
