package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a graph. */
public final class GraphComm extends Intracomm {
    /** It is null if the graph is distributed. */
    private final @Nullable GraphParms whole;

    private final DistGraphNeighbors own;

    private GraphComm(@Nullable CollectiveTemplate graph, @Nullable GraphParms whole, DistGraphNeighbors own) {
        super(graph);
        this.whole = whole;
        this.own = own;
    }

    static GraphComm on(@Nullable CollectiveTemplate ranks, GraphParms whole) {
        int[] none = {};
        DistGraphNeighbors own = ranks == null
                ? new DistGraphNeighbors(none, null, none, null)
                : new DistGraphNeighbors(whole.sources(ranks.rank()), null, whole.neighbors(ranks.rank()), null);
        return new GraphComm(ranks == null ? null : ranks.graph(own.sources, own.destinations), whole, own);
    }

    static GraphComm on(CollectiveTemplate ranks, DistGraphNeighbors own) {
        IntStream.concat(IntStream.of(own.sources), IntStream.of(own.destinations))
                .filter(rank -> rank != MPI.PROC_NULL)
                .forEach(rank -> Failure.requireRank(rank, ranks.size(), MPI.ERR_RANK, "neighbour"));
        return new GraphComm(ranks.graph(own.sources, own.destinations), null, own);
    }

    public GraphParms getDims() throws MPIException {
        return checked(this::whole);
    }

    public int[] getNeighbors(int rank) throws MPIException {
        return checked(() -> whole().neighbors(rank));
    }

    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        if (getTopology() != MPI.DIST_GRAPH) {
            throw errhandler().handle(new Failure(MPI.ERR_TOPOLOGY, "This graph is not distributed. Use getNeighbors"));
        }
        return own;
    }

    /** Returns the rank that this process would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int map(int[] index, int[] edges) throws MPIException {
        return checked(() -> rankAmongFirst(new GraphParms(index, edges).getIndexCount()));
    }

    @Override
    public GraphComm dup() throws MPIException {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm dupWithInfo(Info hints) throws MPIException {
        return (GraphComm) super.dupWithInfo(hints);
    }

    @Override
    public GraphComm iDup() throws MPIException {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    int topology() {
        return whole == null ? MPI.DIST_GRAPH : MPI.GRAPH;
    }

    @Override
    CollectiveTemplate duplicateGroup() {
        return group().graph(own.sources, own.destinations);
    }

    @Override
    Comm like(@Nullable CollectiveTemplate graph) {
        return new GraphComm(graph, whole, own);
    }

    private GraphParms whole() {
        group();
        if (whole == null) {
            throw new Failure(MPI.ERR_TOPOLOGY, "This graph is distributed. Use getDistGraphNeighbors");
        }
        return whole;
    }
}
