package dev.collectives.internal.config;

import dev.collectives.ObjectCodec;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.cost.Profile;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.TransportSettings;
import dev.collectives.ucx.UcxEnvironment;
import dev.collectives.ucx.UcxSettings;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/**
 * Says how a world runs, once its members are known.
 *
 * @param sharedMemory false sends everything through UCX
 * @param groups the named groups, which are created when the world forms
 */
public record WorldSettings(
        Timeouts timeouts,
        Ticker ticker,
        LinkSettings link,
        boolean sharedMemory,
        UcxSettings ucx,
        AlgorithmCatalog catalog,
        ObjectCodec codec,
        Map<String, Grouping> groups,
        Tuning tuning,
        MembershipSettings membership,
        Limits limits,
        SelectionSettings selection,
        ElasticSettings elastic) {
    /** Creates settings for UCX on loopback, with no secret and the default limits. */
    public WorldSettings(
            Duration timeout,
            boolean sharedMemory,
            UcxSettings ucx,
            AlgorithmCatalog catalog,
            ObjectCodec codec,
            Map<String, Grouping> groups,
            Tuning tuning) {
        this(
                Settings.DEFAULT.timeouts().withCall(timeout),
                Ticker.SYSTEM,
                LinkSettings.UCX,
                sharedMemory,
                ucx,
                catalog,
                codec,
                groups,
                tuning,
                MembershipSettings.LOOPBACK,
                Limits.DEFAULT,
                SelectionSettings.DEFAULT,
                ElasticSettings.DEFAULT);
    }

    /** Creates settings with the built-in algorithms, the default codec, and no named groups. */
    public WorldSettings(Duration timeout, boolean sharedMemory, UcxSettings ucx) {
        this(
                timeout,
                sharedMemory,
                ucx,
                AlgorithmCatalog.BUILT_IN,
                JsonSupport.defaultCodec(),
                Map.of(),
                Tuning.DEFAULT);
    }

    public WorldSettings with(MembershipSettings membership, Limits limits) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    public WorldSettings with(SelectionSettings selection) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    public WorldSettings with(AlgorithmCatalog catalog) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    public WorldSettings with(Timeouts timeouts) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    public WorldSettings with(Ticker ticker) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    public WorldSettings with(LinkSettings link) {
        return copy(timeouts, ticker, link, catalog, membership, limits, selection);
    }

    private WorldSettings copy(
            Timeouts timeouts,
            Ticker ticker,
            LinkSettings link,
            AlgorithmCatalog catalog,
            MembershipSettings membership,
            Limits limits,
            SelectionSettings selection) {
        return new WorldSettings(
                timeouts,
                ticker,
                link,
                sharedMemory,
                ucx,
                catalog,
                codec,
                groups,
                tuning,
                membership,
                limits,
                selection,
                elastic);
    }

    public TransportSettings transport() {
        return new TransportSettings(
                tuning,
                selection.profile().transfers(),
                selection.attachments(),
                timeouts,
                ticker,
                membership.secret(),
                limits.sharedMemoryBytes(),
                link.isNative());
    }

    /** Returns the settings that must be equal on all ranks. */
    public Map<String, String> agreed() {
        Map<String, String> agreed = new TreeMap<>(catalog.agreedSettings());
        agreed.putAll(link.agreed());
        if (link.isNative()) {
            agreed.putAll(new UcxEnvironment(ucx).agreedSettings());
            agreed.put("collectives.ucx.connect", ucx.bySocket() ? "socket" : "address");
        }
        agreed.putAll(elastic.agreed());
        agreed.put(
                "collectives.groups",
                new TreeMap<>(groups)
                        .entrySet().stream()
                                .map(group -> group.getKey() + " by "
                                        + group.getValue().by())
                                .toList()
                                .toString());
        agreed.put("UCX fragment bytes", Integer.toString(tuning.ucxFragment()));
        agreed.put("segment bytes", tuning.segments().toString());
        agreed.put(
                "collectives.profile",
                (selection.profile().equals(Profile.BUILT_IN) ? "built in " : "")
                        + selection.profile().fingerprint());
        return agreed;
    }

    public boolean sharesMemory() {
        return sharedMemory && link.isNative() && !new UcxEnvironment(ucx).isTcpOnly();
    }
}
