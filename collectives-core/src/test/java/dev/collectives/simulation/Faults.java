package dev.collectives.simulation;

import dev.collectives.internal.wire.ConsensusMessage;
import dev.collectives.internal.wire.ControlMessage;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Injects a schedule's faults. The first comes during a random step. A later one comes at a random time, or at a random
 * message of the recovery, and then tends to hit that message's sender or receiver.
 */
final class Faults {
    /** The faults that can cost a rank. */
    static final List<Trace.Event> LOSSES = List.of(
            Trace.Event.KILL,
            Trace.Event.PAUSE,
            Trace.Event.PARTITION,
            Trace.Event.ONE_WAY_PARTITION,
            Trace.Event.CUT_CONNECTION);

    private static final long SECOND = 1_000_000_000;

    private final EventLoop loop;
    private final Trace trace;
    private final SimulatedNetwork network;
    private final Cluster cluster;
    private final List<Trace.Event> kinds;
    private final boolean startsSpares;
    private int left;
    private int firstStep;

    /** The next fault comes once this many more messages of the kind below have been sent. */
    private int messagesToGo;

    private Class<?> awaitedMessage;

    /** Each schedule has only some kinds of fault, because a mixture of all would seldom let a world go on for long. */
    Faults(SimulatedNetwork network, Cluster cluster, Steps steps, boolean elastic) {
        this.network = network;
        this.cluster = cluster;
        loop = network.loop;
        trace = network.trace;
        startsSpares = elastic && !loop.oneIn(4);
        List<Trace.Event> all = Stream.concat(
                        LOSSES.stream(),
                        elastic ? Stream.of(Trace.Event.KILL) : Stream.of(Trace.Event.KILL, Trace.Event.ABORT))
                .toList();
        kinds = Stream.generate(() -> loop.anyOf(all))
                .limit(1 + loop.random.nextInt(3))
                .toList();
        left = loop.oneIn(20) ? 0 : 1 + loop.random.nextInt(5);
        network.observe(this::onMessage);
        firstStep = loop.random.nextInt(-1, steps.count);
        steps.onEachStart(this::onStep);
        onStep(-1);
    }

    void stop() {
        left = 0;
    }

    private void onStep(int step) {
        if (step == firstStep) {
            firstStep = Integer.MAX_VALUE;
            loop.after(network.delay() * loop.random.nextInt(4), () -> inject(List.of()));
        }
    }

    private void onMessage(SimulatedProcess from, SimulatedProcess to, ControlMessage message) {
        if (message.getClass().equals(awaitedMessage) && --messagesToGo == 0) {
            awaitedMessage = null;
            loop.after(loop.oneIn(2) ? 0 : network.delay(), () -> {
                if (inject(loop.oneIn(4) ? List.of() : List.of(from, to))) {
                    trace.add(Trace.Event.FAULT_DURING_RECOVERY, from, () -> "at " + message);
                }
            });
        }
    }

    /** Returns whether a fault was left, and a process to have it. */
    private boolean inject(List<SimulatedProcess> among) {
        List<Node> victims = cluster.nodes.stream()
                .filter(node -> !node.killed && !node.ended && (among.isEmpty() || among.contains(node.process)))
                .toList();
        if (left == 0 || victims.isEmpty()) {
            return false;
        }
        left--;
        Node victim = loop.oneIn(4) ? victims.getFirst() : loop.anyOf(victims);
        Trace.Event kind = loop.anyOf(kinds);
        trace.add(kind, victim.process, () -> "");
        switch (kind) {
            case KILL -> kill(victim);
            case PAUSE -> pause(victim.process);
            case PARTITION, ONE_WAY_PARTITION -> partition(victim.process, kind == Trace.Event.PARTITION);
            case CUT_CONNECTION -> victim.link.resetConnectionTo(loop.anyOf(cluster.nodes).link);
            default -> abort(victim);
        }
        if (startsSpares) {
            loop.after(loop.nanosBetween(SECOND / 10, 6 * SECOND), this::startSpare);
        }
        scheduleNext();
        return true;
    }

    private void scheduleNext() {
        if (loop.oneIn(3)) {
            loop.after(loop.nanosBetween(SECOND / 1000, 5 * SECOND), () -> inject(List.of()));
        } else {
            awaitedMessage = loop.anyOf(List.<Class<?>>of(
                    ControlMessage.Abort.class,
                    ConsensusMessage.Promise.class,
                    ConsensusMessage.Proposal.class,
                    ConsensusMessage.Accepted.class,
                    ConsensusMessage.Decision.class,
                    startsSpares ? ControlMessage.Invitation.class : ConsensusMessage.Decision.class));
            messagesToGo = loop.oneIn(2) ? 1 : 1 + loop.random.nextInt(cluster.nodes.size());
        }
    }

    private void startSpare() {
        if (cluster.nodes.stream().anyMatch(Node::isAtWork)) {
            cluster.start();
        }
    }

    private static void kill(Node victim) {
        victim.killed = true;
        victim.process.setState(SimulatedProcess.State.DEAD);
        victim.link.crash();
    }

    private void pause(SimulatedProcess victim) {
        if (victim.state() == SimulatedProcess.State.RUNNING) {
            victim.setState(SimulatedProcess.State.PAUSED);
            repairLater(victim, () -> {
                if (victim.state() == SimulatedProcess.State.PAUSED) {
                    victim.setState(SimulatedProcess.State.RUNNING);
                }
            });
        }
    }

    /** Cuts off the victim, or a random side with it, from the others or from just one of them. */
    private void partition(SimulatedProcess victim, boolean bothWays) {
        boolean alone = loop.oneIn(3);
        List<SimulatedProcess> side = cluster.nodes.stream()
                .map(node -> node.process)
                .filter(process -> process.equals(victim) || (!alone && loop.oneIn(2)))
                .toList();
        SimulatedProcess only = loop.oneIn(5) ? loop.anyOf(cluster.nodes).process : null;
        BiPredicate<SimulatedProcess, SimulatedProcess> outward =
                (from, to) -> side.contains(from) && !side.contains(to) && (only == null || only.equals(to));
        BiPredicate<SimulatedProcess, SimulatedProcess> inward = (from, to) -> outward.test(to, from);
        Runnable heal = network.block(bothWays ? outward.or(inward) : loop.oneIn(2) ? outward : inward);
        if (!loop.oneIn(4)) {
            repairLater(victim, heal);
        }
    }

    private static void abort(Node victim) {
        victim.process.execute(() -> {
            if (victim.group != null && !victim.ended) {
                victim.group.abort(new IllegalStateException("The program has given up this group"));
            }
        });
    }

    private void repairLater(SimulatedProcess victim, Runnable repair) {
        loop.after(loop.nanosBetween(SECOND / 10, 12 * SECOND), () -> {
            trace.add(Trace.Event.REPAIR, victim, () -> "");
            repair.run();
        });
    }
}
