package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.TypedBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** This rank's edges in a distributed graph. */
public final class DistGraphNeighbors {
    final int[] sources;
    final int[] destinations;
    private final int @Nullable [] sourceWeights;
    private final int @Nullable [] destinationWeights;

    DistGraphNeighbors(
            int[] sources, int @Nullable [] sourceWeights, int[] destinations, int @Nullable [] destinationWeights) {
        this.sources = sources.clone();
        this.destinations = destinations.clone();
        this.sourceWeights = weights(sourceWeights, sources.length);
        this.destinationWeights = weights(destinationWeights, destinations.length);
    }

    /** Sends each edge that this rank names to both its ends, and returns those that end here. Every rank calls it. */
    static DistGraphNeighbors collect(
            CollectiveTemplate group, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        int edges = Math.toIntExact(IntStream.range(0, sources.length)
                .mapToLong(i -> Failure.requireCount(degrees[i]))
                .sum());
        int[] known = weights(weights, edges);
        int[] from = IntStream.range(0, sources.length)
                .flatMap(i -> IntStream.range(0, degrees[i]).map(_ -> sources[i]))
                .toArray();
        int[] to = IntStream.range(0, edges).map(edge -> destinations[edge]).toArray();
        IntStream.concat(IntStream.of(from), IntStream.of(to))
                .forEach(rank -> Failure.requireRank(rank, group.size(), MPI.ERR_RANK, "end of an edge"));
        return new DistGraphNeighbors(
                deliver(group, to, from),
                known == null ? null : deliver(group, to, known),
                deliver(group, from, to),
                known == null ? null : deliver(group, from, known));
    }

    public int getInDegree() {
        return sources.length;
    }

    public int getOutDegree() {
        return destinations.length;
    }

    public boolean isWeighted() {
        return sourceWeights != null;
    }

    public int getSource(int edge) {
        return sources[edge];
    }

    /** Without weights, each edge has 1. */
    public int getSourceWeight(int edge) {
        return sourceWeights == null ? 1 : sourceWeights[edge];
    }

    public int getDestination(int edge) {
        return destinations[edge];
    }

    public int getDestinationWeight(int edge) {
        return destinationWeights == null ? 1 : destinationWeights[edge];
    }

    /** Sends each edge's value to that edge's recipient, and returns the values that have come. */
    private static int[] deliver(CollectiveTemplate group, int[] recipients, int[] values) {
        long[] counts = new long[group.size()];
        IntStream.of(recipients).forEach(rank -> counts[rank]++);
        int[] sorted = IntStream.range(0, values.length)
                .boxed()
                .sorted(Comparator.comparingInt(edge -> recipients[edge]))
                .mapToInt(edge -> values[edge])
                .toArray();
        return group.allToAllV(TypedBuffer.of(sorted), Layout.of(counts)).ints();
    }

    private static int @Nullable [] weights(int @Nullable [] given, int edges) {
        if (given != null
                && (given.length < edges || IntStream.of(given).limit(edges).anyMatch(weight -> weight < 0))) {
            throw new Failure(MPI.ERR_ARG, "Each of the " + edges + " edges needs a weight of 0 or more");
        }
        return given == null ? null : Arrays.copyOf(given, edges);
    }
}
