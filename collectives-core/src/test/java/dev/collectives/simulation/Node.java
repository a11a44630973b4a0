package dev.collectives.simulation;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.world.World;

/** A simulated process with the real {@link World} that runs in it. */
final class Node {
    final SimulatedProcess process;
    final SimulatedLink link;
    final SimulatedDiscovery discovery;
    final World world;

    /** The group in which the program makes its calls, once it has one. */
    CollectiveTemplate group;

    boolean killed;
    boolean ended;
    private boolean closing;

    /** What the program has thrown, if it did not finish. */
    CollectiveException failure;

    Node(SimulatedLink link, SimulatedDiscovery discovery, World world) {
        process = link.process;
        this.link = link;
        this.discovery = discovery;
        this.world = world;
    }

    /** Returns whether the program has a rank and is still under way. */
    boolean isAtWork() {
        return !killed && !ended && discovery.hasRank();
    }

    /** A second thread would wait on the world's monitor, and a thread outside the schedule ends such a wait. */
    void closeOnce() {
        if (!closing) {
            closing = true;
            world.close();
        }
    }

    @Override
    public String toString() {
        return process.toString();
    }
}
