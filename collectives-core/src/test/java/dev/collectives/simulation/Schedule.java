package dev.collectives.simulation;

import dev.collectives.internal.config.Limits;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Secret;
import dev.collectives.ucx.UcxSettings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;

/** One run of a world of 2 to 32 ranks, from its start to its end, in which the seed decides everything. */
final class Schedule {
    private static final int MAX_RANKS = 32;
    private static final Duration LIMIT = Duration.ofMinutes(5);

    private Schedule() {}

    /** Throws an error that names the seed if any check fails. */
    static Trace run(long seed, boolean prints) {
        EventLoop loop = new EventLoop(seed);
        Trace trace = new Trace(loop, prints);
        // Small worlds are the most likely, because they have the closest votes and cost the least.
        int ranks = 2 + (int) ((MAX_RANKS - 1) * StrictMath.pow(loop.random.nextDouble(), 3));
        WorldSettings settings = settings(loop, ranks);
        SimulatedNetwork network = new SimulatedNetwork(loop, trace);
        Steps steps = new Steps(loop, trace, settings.timeouts());
        History history = new History(trace);
        boolean elastic = !loop.oneIn(3);
        Cluster cluster = new Cluster(
                network,
                settings,
                ranks,
                elastic ? new ElasticProgram(steps, history, trace) : new ShrinkingProgram(steps, history, trace));
        Faults faults = new Faults(network, cluster, steps, elastic);

        boolean ended = loop.runUntil(
                () -> trace.violation() != null || cluster.nodes.stream().noneMatch(Node::isAtWork), LIMIT);
        trace.check(
                ended,
                () -> "These hang: "
                        + cluster.nodes.stream().filter(Node::isAtWork).toList());
        history.checkNoCommitIsLost();
        checkSurvivorsFinish(
                cluster, trace, ranks, elastic ? settings.membership().minSize() : 1);
        faults.stop();
        trace.check(cluster.close(), () -> "A thread outlives its world");
        steps.checkBuffersWereLeftAlone();
        if (trace.violation() != null) {
            throw new AssertionError(
                    "The schedule of %d ranks fails. Replay it with -Dsimulation.seed=%d".formatted(ranks, seed),
                    trace.violation());
        }
        return trace;
    }

    private static WorldSettings settings(EventLoop loop, int ranks) {
        Timeouts timeouts = new Timeouts(
                Duration.ofSeconds(loop.random.nextInt(5, 9)),
                Duration.ofSeconds(loop.random.nextInt(1, 4)),
                Duration.ofSeconds(loop.random.nextInt(1, 4)),
                Duration.ofMillis(2));
        int minSize = loop.oneIn(4) ? 1 + loop.random.nextInt(ranks) : 1;
        MembershipSettings membership =
                new MembershipSettings(Secret.NONE, minSize, InetAddress.getLoopbackAddress(), 0, 0, _ -> {});
        return new WorldSettings(timeouts.call(), false, UcxSettings.LOOPBACK)
                .with(timeouts)
                .with(membership, Limits.DEFAULT);
    }

    /** An engine that failed every call would pass all other checks. So where every death can be proved, the rest must finish. */
    private static void checkSurvivorsFinish(Cluster cluster, Trace trace, int ranks, int minSize) {
        List<Node> survivors =
                cluster.nodes.stream().limit(ranks).filter(node -> !node.killed).toList();
        if (survivors.size() >= minSize
                && Faults.LOSSES.stream().filter(trace::saw).allMatch(Trace.Event.KILL::equals)) {
            survivors.stream()
                    .filter(node -> node.failure != null)
                    .forEach(node -> trace.fail(new AssertionError(
                            node + " has given up, though the only faults were deaths and aborts", node.failure)));
        }
    }
}
