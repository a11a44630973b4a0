package dev.collectives.simulation;

import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.config.MembershipSettings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.topology.Placement;
import dev.collectives.internal.transport.Network;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.UcxAddress;
import dev.collectives.internal.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Starts the processes of a schedule, on random hosts, and runs a {@link Program} in each. */
final class Cluster {
    private static final UcxAddress ADDRESS = new UcxAddress(new byte[0], "", 0, false, true);

    final List<Node> nodes = new ArrayList<>();
    private final EventLoop loop;
    private final Trace trace;
    private final SimulatedNetwork network;
    private final WorldSettings settings;
    private final Program program;
    private final int hosts;
    private final List<MemberRecord> founders = new ArrayList<>();
    private final List<Spare> spares = new ArrayList<>();
    private final Map<UUID, SimulatedLivenessPort> ports = new HashMap<>();
    private boolean closing;

    /** What each process runs once it is a rank. */
    interface Program {
        void run(Node node);

        default void onEvent(SimulatedProcess process, ClusterEvent event) {}
    }

    Cluster(SimulatedNetwork network, WorldSettings settings, int ranks, Program program) {
        this.network = network;
        this.settings = settings;
        this.program = program;
        loop = network.loop;
        trace = network.trace;
        hosts = 1 + loop.random.nextInt(ranks);
        for (int rank = 0; rank < ranks; rank++) {
            founders.add(start());
        }
    }

    /** Starts one more process. After the founders, it is a spare. */
    MemberRecord start() {
        SimulatedProcess process = new SimulatedProcess(nodes.size(), loop, trace);
        MemberRecord self = newRecord(process.pid);
        SimulatedLink link = new SimulatedLink(process, network);
        SimulatedLivenessPort port = new SimulatedLivenessPort(process, network, ports);
        network.add(self, link);
        ports.put(self.incarnationId(), port);
        MembershipSettings membership = new MembershipSettings(
                Secret.NONE,
                settings.membership().minSize(),
                settings.membership().bindAddress(),
                0,
                0,
                event -> program.onEvent(process, event));
        Node node = new Node(
                link,
                new SimulatedDiscovery(process, founders, spares),
                World.on(new Network(link, port), self, settings.with(process).with(membership, settings.limits())));
        nodes.add(node);
        process.unstarted("main", () -> runAndExit(node)).start();
        return self;
    }

    /** All processes claim the same core, so that the engine does not spin. */
    private MemberRecord newRecord(int pid) {
        String host = "host" + loop.random.nextInt(hosts);
        return new MemberRecord(
                new UUID(loop.random.nextLong(), loop.random.nextLong()),
                pid,
                new Placement(host, "machine", "memory" + pid, host, "0", "", ""),
                LivenessAddress.NONE,
                false,
                settings.agreed(),
                ADDRESS,
                Capabilities.ofThisRelease("", settings.catalog().revisions()));
    }

    private void runAndExit(Node node) {
        try {
            node.world.form(node.discovery);
            program.run(node);
            trace.add(Trace.Event.FINISHED, node.process, () -> "");
        } catch (CollectiveException e) {
            node.failure = e;
            trace.add(Trace.Event.GAVE_UP, node.process, () -> e);
        } catch (IllegalStateException e) {
            // A killed process runs again only so that its world can be closed.
            if (!node.ended) {
                throw e;
            }
        }
        if (!node.ended) {
            node.ended = true;
            node.process.sleep(loop.nanosBetween(1_000, 2_000_000_000));
            node.closeOnce();
            node.process.setState(closing ? SimulatedProcess.State.RUNNING : SimulatedProcess.State.DEAD);
        }
    }

    /** Cuts all routes and closes every world, also in the killed processes. Returns whether all threads have ended. */
    boolean close() {
        closing = true;
        network.block((_, _) -> true);
        for (Node node : nodes) {
            node.ended = true;
            node.process.setState(SimulatedProcess.State.RUNNING);
            node.discovery.close();
            node.process.execute(node::closeOnce);
        }
        return loop.runUntil(() -> nodes.stream().noneMatch(node -> node.process.hasThreads()), Duration.ofMinutes(1));
    }
}
