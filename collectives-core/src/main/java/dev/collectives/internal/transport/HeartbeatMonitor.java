package dev.collectives.internal.transport;

import dev.collectives.internal.time.DurationText;
import dev.collectives.internal.time.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Detects peers that have fallen silent. A silent peer is probed, which may prove its death, or show that it runs and
 * is only held up by its application.
 *
 * <p>A rank always watches the next two ranks of its world. It watches any other rank only while something waits for
 * it. So an idle world needs two connections for each rank, not one for each pair. Silence counts only while this
 * process runs, because a process that was stopped would otherwise resume and declare all its peers lost. The monitor
 * allocates nothing while all peers answer.
 */
final class HeartbeatMonitor {
    private static final int NEIGHBOURS = 2;
    private static final long MAX_INTERVAL_NANOS = Timeouts.HEARTBEAT_INTERVAL.toNanos();

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long LEASE_NANOS = Timeouts.WATCH_LEASE.toNanos();

    private final Duration timeout;
    private final long intervalNanos;
    private final List<Watch> watches = new ArrayList<>();
    private final Map<Peer, Watch> byPeer = new HashMap<>();
    private final long probeAfterNanos;
    private final LivenessMonitor liveness;
    private volatile boolean probeAllRequested;
    private long tickedAt;

    private static final class Watch {
        final Peer peer;
        long leaseNanos;
        long silentNanos;
        long sincePingNanos;

        Watch(Peer peer) {
            this.peer = peer;
        }
    }

    HeartbeatMonitor(Duration timeout, LivenessMonitor liveness, long now) {
        this.liveness = liveness;
        probeAfterNanos = Math.min(Timeouts.SILENCE_BEFORE_PROBE.toNanos(), timeout.toNanos() / 3);
        this.timeout = timeout;
        tickedAt = now;
        intervalNanos = Math.min(MAX_INTERVAL_NANOS, timeout.toNanos() / 8);
    }

    /** Passes over lost ranks, so that the survivors still form a ring. */
    void watchNeighbours(List<Peer> world, int rank) {
        watches.forEach(watch -> watch.leaseNanos = Math.min(watch.leaseNanos, LEASE_NANOS));
        IntStream.range(1, world.size())
                .mapToObj(step -> world.get((rank + step) % world.size()))
                .filter(next -> !next.isDropped())
                .limit(NEIGHBOURS)
                .forEach(next -> watch(next, Long.MAX_VALUE));
    }

    /** Watches a peer for a short time. If the peer has already failed, probes it for proof of its death. */
    void watch(Peer peer) {
        watch(peer, LEASE_NANOS);
    }

    /** Makes the next tick probe every watched peer. Any thread may call this. */
    void suspectAll() {
        probeAllRequested = true;
    }

    void tick(long now) {
        if (now - tickedAt < TICK_NANOS) {
            return;
        }
        long passed = Math.min(now - tickedAt, MAX_INTERVAL_NANOS);
        tickedAt = now;
        liveness.running(now);
        try {
            liveness.poll();
        } finally {
            checkAll(passed);
        }
    }

    private void checkAll(long passed) {
        boolean probeAll = probeAllRequested;
        probeAllRequested = false;
        for (int i = watches.size() - 1; i >= 0; i--) {
            Watch watch = watches.get(i);
            watch.leaseNanos -= passed;
            if (watch.leaseNanos < 0 || watch.peer.isDropped() || watch.peer.saidGoodbye()) {
                byPeer.remove(watches.remove(i).peer);
                watch.peer.isWatched = false;
            } else {
                check(watch, passed, probeAll);
            }
        }
    }

    private void watch(Peer peer, long leaseNanos) {
        if (peer.isGone()) {
            liveness.probe(peer);
            return;
        }
        Watch watch = byPeer.get(peer);
        if (watch == null) {
            watch = new Watch(peer);
            watches.add(watch);
            byPeer.put(peer, watch);
            peer.isWatched = true;
            peer.ping();
        }
        watch.leaseNanos = Math.max(watch.leaseNanos, leaseNanos);
    }

    private void check(Watch watch, long passed, boolean suspected) {
        Peer peer = watch.peer;
        watch.silentNanos = peer.checkAndClearAlive() ? 0 : watch.silentNanos + passed;
        watch.sincePingNanos += passed;
        if (watch.silentNanos >= timeout.toNanos()) {
            peer.evict("it was silent for " + DurationText.of(timeout.toNanos()), false);
            return;
        }
        boolean due = watch.sincePingNanos >= intervalNanos;
        if (due) {
            watch.sincePingNanos = 0;
            peer.ping();
        }
        if (suspected || (due && watch.silentNanos > probeAfterNanos)) {
            liveness.probe(peer);
        }
    }
}
