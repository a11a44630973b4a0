package dev.collectives.mpi;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A graph as it was given to {@link Intracomm#createGraph}. */
public final class GraphParms {
    private final int[] index;
    private final int[] edges;

    GraphParms(int[] index, int[] edges) {
        this.index = index.clone();
        for (int node = 0; node < index.length; node++) {
            if (index[node] < firstEdge(node) || index[node] > edges.length) {
                throw new Failure(
                        MPI.ERR_ARG,
                        "The index of a graph ascends to at most the number of edges, but is "
                                + Arrays.toString(index));
            }
        }
        this.edges = Arrays.copyOf(edges, firstEdge(index.length));
        IntStream.of(this.edges)
                .forEach(node -> Failure.requireRank(node, index.length, MPI.ERR_TOPOLOGY, "end of an edge"));
    }

    public int getIndexCount() {
        return index.length;
    }

    public int getIndex(int node) {
        return index[node];
    }

    public int getEdgeCount() {
        return edges.length;
    }

    public int getEdge(int edge) {
        return edges[edge];
    }

    int[] neighbors(int node) {
        return Arrays.copyOfRange(
                edges, firstEdge(Failure.requireRank(node, index.length, MPI.ERR_RANK, "rank")), index[node]);
    }

    /** Returns the nodes whose edges lead to one. In a symmetric graph they have the order of its own neighbours, as MPI asks. */
    int[] sources(int node) {
        int[] sources = IntStream.range(0, index.length)
                .flatMap(from ->
                        IntStream.of(neighbors(from)).filter(to -> to == node).map(_ -> from))
                .toArray();
        return Arrays.equals(sources, IntStream.of(neighbors(node)).sorted().toArray()) ? neighbors(node) : sources;
    }

    private int firstEdge(int node) {
        return node == 0 ? 0 : index[node - 1];
    }
}
