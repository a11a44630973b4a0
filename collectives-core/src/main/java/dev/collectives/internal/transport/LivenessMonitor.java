package dev.collectives.internal.transport;

import dev.collectives.internal.time.Ticker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.LivenessService.ProbeResult;
import dev.collectives.internal.transport.LivenessService.ProcessStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Probes peers in the background, and notices when this process itself has been paused.
 *
 * <p>After a pause about as long as the failure timeout, the others may have gone on without this rank. It then doubts
 * what it knows of each peer until it has probed that peer. So it does not blame a rank that has merely closed the
 * connection to it, and does not count a death that it has slept through toward a majority of its own.
 */
final class LivenessMonitor {
    /** A rank whose engine has not run for this long says that it is held up. An idle engine runs more often. */
    private static final long HELD_UP_NANOS = 200_000_000;

    /** A longer pause may hide the notice of an exclusion. The watched peers are enough to find that out. */
    private static final long SHORT_PAUSE_NANOS = Timeouts.EXCLUSION_NOTICE.toNanos() / 2;

    private final LivenessService service;
    private final Ticker ticker;
    private final long longPauseNanos;
    private final long callTimeoutNanos;
    private final List<Peer> peers;
    private final BiConsumer<Peer, ProcessStatus> listener;
    private final List<Probe> probes = new ArrayList<>();
    private volatile long ranAt;
    private int pauses;

    private final class Probe implements Runnable {
        final Peer peer;
        final int pausesAtStart = pauses;
        final boolean peerHadFailed;

        @Nullable
        ProbeResult result;

        volatile boolean ended;

        Probe(Peer peer) {
            this.peer = peer;
            peerHadFailed = peer.failure() != null;
        }

        @Override
        public void run() {
            try {
                result = service.ask(peer.member());
            } finally {
                ended = true;
            }
        }
    }

    /** The first of the peers is this process. The listener gets what each probed peer has said. */
    LivenessMonitor(
            LivenessService service,
            TransportSettings settings,
            List<Peer> peers,
            BiConsumer<Peer, ProcessStatus> listener) {
        this.service = service;
        this.peers = peers;
        this.listener = listener;
        ticker = settings.ticker();
        longPauseNanos = TimeUnit.NANOSECONDS.convert(settings.timeouts().failure()) / 4 * 3;
        callTimeoutNanos = TimeUnit.NANOSECONDS.convert(settings.timeouts().call());
        ranAt = ticker.nanos();
        service.answerWith(this::ownStatus);
    }

    /** Notes that this rank's engine runs. */
    void running(long now) {
        long pause = now - ranAt;
        if (pause > Math.min(longPauseNanos, SHORT_PAUSE_NANOS)) {
            pauses++;
            for (int i = 1; i < peers.size(); i++) {
                if (pause > longPauseNanos || peers.get(i).isWatched) {
                    peers.get(i).doubt();
                }
            }
        }
        ranAt = now;
    }

    /** Probes a peer on another thread, because a probe can block. */
    void probe(Peer peer) {
        if (!peer.hasStopped() && !peer.isBeingProbed) {
            Probe probe = new Probe(peer);
            probes.add(probe);
            peer.isBeingProbed = true;
            try {
                ticker.scheduler().execute(probe);
            } catch (OutOfMemoryError noThread) {
                probe.ended = true;
            }
        }
    }

    /** Handles the probes that have ended, and starts those that are due. */
    void poll() {
        for (int i = probes.size() - 1; i >= 0; i--) {
            Probe probe = probes.get(i);
            if (probe.ended) {
                probes.remove(i);
                probe.peer.isBeingProbed = false;
                if (probe.result != null && probe.pausesAtStart == pauses) {
                    handle(probe, probe.result);
                }
            }
        }
        for (int i = 1; i < peers.size(); i++) {
            if (peers.get(i).needsProbe()) {
                probe(peers.get(i));
            }
        }
    }

    private void handle(Probe probe, ProbeResult result) {
        if (result.status() != null) {
            listener.accept(probe.peer, result.status());
            if (probe.peerHadFailed) {
                probe.peer.markSeparated();
            }
        }
        probe.peer.onProbeResult(result.liveness());
    }

    /** An engine that has stood still for longer than a call may take has hung, and the others may give it up. */
    private ProcessStatus ownStatus() {
        long idle = ticker.nanos() - ranAt;
        List<Peer> lost = peers.getFirst().isGone()
                ? List.of()
                : peers.stream().filter(Peer::wasGivenUp).toList();
        return new ProcessStatus(
                idle > HELD_UP_NANOS && idle < callTimeoutNanos,
                lost.stream().map(peer -> peer.member().callerId()).toList());
    }
}
