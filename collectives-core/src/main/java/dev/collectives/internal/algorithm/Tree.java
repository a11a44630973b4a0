package dev.collectives.internal.algorithm;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Cost;
import dev.collectives.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A balanced tree, numbered in pre-order so that every subtree is a range of positions. Data goes down in the phase of the
 * sender's depth, and up in the reverse order.
 */
record Tree(Rotation ranks, int radix) {

    /** The root of a subtree of {@code size} positions, from {@code position}. */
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

    /** In order, and so the larger ones first. */
    List<Node> children(Node node) {
        int below = node.size - 1;
        Split split = new Split(below, Math.min(radix, below));
        List<Node> children = new ArrayList<>(split.parts());
        for (int i = 0; i < split.parts(); i++) {
            children.add(new Node(node.position + 1 + split.start(i), split.length(i), node.depth + 1, rank(node)));
        }
        return children;
    }

    int rank(Node node) {
        return ranks.rank(node.position);
    }

    int height() {
        return spine().size();
    }

    /** The phase in which a node hears from its children on the way up. It answers its parent in the next. */
    int upPhase(Node node) {
        return height() - 1 - node.depth;
    }

    /** One pass in which every message has the same size. */
    Cost cost(double size, boolean reducing) {
        return spine().stream()
                .map(node -> Algorithm.round(children(node).size(), size, reducing))
                .reduce(Cost.NONE, Cost::plus);
    }

    /** One pass in which each message holds a block for every rank of a subtree. */
    Cost subtreeCost(double blockSize) {
        return spine().stream()
                .map(node -> new Cost(1, children(node).size(), (node.size - 1) * blockSize, 0))
                .reduce(Cost.NONE, Cost::plus);
    }

    /** Passes the root's data down to every rank. */
    void spread(Plan.Builder plan, int firstPhase, int rank, Blocks data) {
        Node node = nodeOf(rank);
        if (!node.isRoot()) {
            plan.phase(firstPhase + node.depth - 1).receive(node.parent, data);
        }
        children(node).forEach(child -> plan.phase(firstPhase + node.depth).send(rank(child), data));
    }

    /** Combines all ranks' {@code own} blocks, in the order of their positions, into the root's {@code sum}. */
    void combine(Plan.Builder plan, int rank, Blocks own, Blocks sum) {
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

    /** The busiest parent of each depth. */
    private List<Node> spine() {
        return Stream.iterate(
                        root(), node -> node.size > 1, node -> children(node).getFirst())
                .toList();
    }
}
