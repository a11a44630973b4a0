package dev.collectives;

import dev.collectives.Clusters.LinkMode;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.test.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a world on a clock that jumps to just before a timeout, once a number of ranks are asleep in their calls. Apart
 * from that jump the clock runs at real speed, so the ranks have as long as ever to answer each other.
 */
final class TimeSkip {
    /** What is left of the timeout after the jump, for messages that are still under way. */
    private static final Duration REMAINDER = Duration.ofMillis(100);

    private final FakeTicker ticker = FakeTicker.running(1);
    private final List<Thread> waiting = new ArrayList<>();
    private final int waitingRanks;
    private final Duration timeout;

    TimeSkip(int waitingRanks, Duration timeout) {
        this.waitingRanks = waitingRanks;
        this.timeout = timeout;
    }

    void run(LinkMode link, int ranks, TestCluster.Body body) {
        Clusters.inWorlds(ranks, link.settings().with(ticker), world -> body.run(world.template()));
    }

    /** Says that the next call of this thread waits for the timeout. */
    synchronized void beforeWaiting() {
        waiting.add(Thread.currentThread());
        if (waiting.size() == waitingRanks) {
            Thread.ofPlatform().daemon().start(() -> {
                waiting.forEach(Clusters::awaitAsleepInCall);
                ticker.advance(timeout.minus(REMAINDER));
            });
        }
    }
}
