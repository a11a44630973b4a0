package dev.collectives;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.algorithm.AlgorithmCatalog;
import dev.collectives.internal.link.Tuning;
import dev.collectives.internal.testing.LocalCluster;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/**
 * Keeps worlds open from one test to the next, because starting and closing UCX takes longer than most tests. A test must
 * receive every message that it sends. A world that a test has failed in or broken is closed, and never reused.
 */
public final class SharedWorlds {
    /** Idle ranks still exchange heartbeats, and 80 of them took a tenth of a core. */
    private static final int MAX_IDLE_RANKS = 28;

    private record Key(LinkMode link, Tuning tuning, int ranks) {}

    /** The least recently used world comes first. */
    private static final SequencedMap<Key, LocalCluster> IDLE = new LinkedHashMap<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(SharedWorlds::closeAll));
    }

    private SharedWorlds() {}

    public static <T> List<T> call(LinkMode link, Tuning tuning, int ranks, LocalCluster.Body<T> body) {
        Key key = new Key(link, tuning, ranks);
        LocalCluster cluster = take(key);
        boolean reusable = false;
        try {
            List<T> results = cluster.run(body);
            reusable = cluster.isWhole();
            return results;
        } finally {
            if (reusable) {
                keep(key, cluster);
            } else {
                cluster.close();
            }
        }
    }

    public static void run(LinkMode link, Tuning tuning, int ranks, Clusters.WorldBody body) {
        call(link, tuning, ranks, world -> {
            body.run(world);
            return true;
        });
    }

    /** Closes the idle worlds, for a test that measures the whole process. */
    public static synchronized void closeAll() {
        IDLE.values().forEach(LocalCluster::close);
        IDLE.clear();
    }

    private static synchronized LocalCluster take(Key key) {
        LocalCluster idle = IDLE.remove(key);
        return idle != null
                ? idle
                : new LocalCluster(key.ranks, _ -> key.link.settings(AlgorithmCatalog.BUILT_IN, key.tuning));
    }

    private static synchronized void keep(Key key, LocalCluster cluster) {
        if (IDLE.putIfAbsent(key, cluster) != null) {
            cluster.close();
        }
        while (IDLE.keySet().stream().mapToInt(Key::ranks).sum() > MAX_IDLE_RANKS) {
            IDLE.pollFirstEntry().getValue().close();
        }
    }
}
