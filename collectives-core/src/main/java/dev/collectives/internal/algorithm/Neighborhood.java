package dev.collectives.internal.algorithm;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.OUTPUT;

import dev.collectives.CollectiveTemplate;
import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Holds one rank's edges in a topology, and its plans for the neighbourhood collectives. */
public final class Neighborhood {
    private final int[] sources;
    private final int[] destinations;
    private final Plan allGather;
    private final Plan allToAll;
    private final List<Step.Copy> selfLoops;

    /**
     * Creates the plans. Messages between two ranks match in the order of the edges. In a grid, the two receives of
     * each dimension are swapped, because what a rank sends to its lower neighbour arrives there from the upper one.
     * That matters when one rank is both neighbours.
     */
    public Neighborhood(int rank, int[] sources, int[] destinations, boolean grid) {
        this.sources = sources.clone();
        this.destinations = destinations.clone();
        int[] receiveOrder = IntStream.range(0, sources.length)
                .map(edge -> grid ? edge ^ 1 : edge)
                .toArray();
        allGather = plan(rank, receiveOrder, _ -> INPUT.block(0));
        allToAll = plan(rank, receiveOrder, INPUT::block);
        selfLoops = allToAll.phases().stream()
                .flatMap(phase -> phase.steps().stream())
                .filter(Step.Copy.class::isInstance)
                .map(Step.Copy.class::cast)
                .toList();
    }

    public int[] sources() {
        return sources.clone();
    }

    public int[] destinations() {
        return destinations.clone();
    }

    public int sourceCount() {
        return sources.length;
    }

    public int destinationCount() {
        return destinations.length;
    }

    /** Returns the edges from this rank to itself, each as the copy that an all-to-all makes for it. */
    public List<Step.Copy> selfLoops() {
        return selfLoops;
    }

    public Plan plan(Collective collective) {
        return collective.input(true) == Collective.Part.OWN_BLOCK ? allGather : allToAll;
    }

    private Plan plan(int rank, int[] receiveOrder, IntFunction<Blocks> blockFor) {
        Plan.Builder plan = Plan.builder(1);
        Queue<Blocks> toSelf = new ArrayDeque<>();
        for (int edge = 0; edge < destinations.length; edge++) {
            if (destinations[edge] == rank) {
                toSelf.add(blockFor.apply(edge));
            } else if (destinations[edge] != CollectiveTemplate.NO_RANK) {
                plan.send(destinations[edge], blockFor.apply(edge));
            }
        }
        for (int edge : receiveOrder) {
            if (sources[edge] == rank) {
                plan.copy(toSelf.remove(), OUTPUT.block(edge));
            } else if (sources[edge] != CollectiveTemplate.NO_RANK) {
                plan.receive(sources[edge], OUTPUT.block(edge));
            }
        }
        return plan.build();
    }
}
