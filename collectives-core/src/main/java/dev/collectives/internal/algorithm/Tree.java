package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import java.util.ArrayList;
import java.util.List;

/**
 * A balanced tree over the relative ranks, in which a node has at most {@code radix} children.
 *
 * <p>The nodes are numbered in pre-order, so every subtree is a range of consecutive positions. On the way down, a node
 * sends in the phase that equals its depth. On the way up, the deepest nodes send first.
 */
record Tree(RelativeRanks ranks, int radix) {

    /** The root of the subtree that covers {@code size} positions from {@code position}. {@code parent} is a rank. */
    record Node(int position, int size, int depth, int parent) {
        boolean isRoot() {
            return depth == 0;
        }
    }

    Node nodeOf(int rank) {
        int position = ranks.position(rank);
        Node node = root();
        while (node.position != position) {
            for (Node child : children(node)) {
                node = child.position <= position ? child : node;
            }
        }
        return node;
    }

    Node root() {
        return new Node(0, ranks.size(), 0, -1);
    }

    /** Returns a node's children in the order of their positions, which puts the larger subtrees first. */
    List<Node> children(Node node) {
        int below = node.size - 1;
        EvenPartition partition = new EvenPartition(below, Math.min(radix, below));
        List<Node> children = new ArrayList<>(partition.parts());
        for (int i = 0; i < partition.parts(); i++) {
            children.add(
                    new Node(node.position + 1 + partition.start(i), partition.length(i), node.depth + 1, rank(node)));
        }
        return children;
    }

    int rank(Node node) {
        return ranks.rank(node.position);
    }

    int height() {
        return leftmostPath().size();
    }

    /**
     * Returns the phase in which a node receives from its children on the way up. It sends to its parent in the next
     * phase.
     */
    int upPhase(Node node) {
        return height() - 1 - node.depth;
    }

    /** Returns the cost of one pass up or down in which every message has the same size. */
    Cost cost(double size, boolean reducing) {
        Cost cost = Cost.NONE;
        for (Node node : leftmostPath()) {
            cost = cost.plus(AbstractPlanner.round(children(node).size(), size, reducing));
        }
        return cost;
    }

    /** Returns the cost of one pass in which each message holds a block for every rank of a subtree. */
    Cost subtreeCost(double blockSize) {
        Cost cost = Cost.NONE;
        for (Node node : leftmostPath()) {
            cost = cost.plus(new Cost(1, children(node).size(), (node.size - 1) * blockSize, 0));
        }
        return cost;
    }

    /** Passes the root's data down to every rank. */
    void broadcast(Plan.Builder plan, int firstPhase, int rank, Blocks data) {
        Node node = nodeOf(rank);
        if (!node.isRoot()) {
            plan.phase(firstPhase + node.depth - 1).receive(node.parent, data);
        }
        children(node).forEach(child -> plan.phase(firstPhase + node.depth).send(rank(child), data));
    }

    /** Reduces the {@code own} blocks of all ranks, in the order of their positions, into the root's {@code sum}. */
    void reduce(Plan.Builder plan, int rank, Blocks own, Blocks sum) {
        Node node = nodeOf(rank);
        Blocks value = own;
        for (Node child : children(node)) {
            plan.phase(upPhase(node)).receiveReduce(value, rank(child), sum);
            value = sum;
        }
        if (!node.isRoot()) {
            plan.phase(upPhase(node) + 1).send(node.parent, value);
        }
    }

    /** Returns the inner nodes on the path through the first children. Each is the busiest node of its depth. */
    private List<Node> leftmostPath() {
        List<Node> path = new ArrayList<>();
        for (Node node = root(); node.size > 1; node = children(node).getFirst()) {
            path.add(node);
        }
        return path;
    }
}
