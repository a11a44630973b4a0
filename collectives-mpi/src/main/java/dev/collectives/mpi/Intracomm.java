package dev.collectives.mpi;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A communicator of one group of ranks. */
public class Intracomm extends ScanCalls {
    /** The colour that stands for {@link MPI#UNDEFINED} in a split, in which those ranks must still take part. */
    private static final int UNDEFINED_COLOR = Integer.MAX_VALUE;

    Intracomm(@Nullable CollectiveTemplate group) {
        super(group);
    }

    @Override
    public Intracomm dup() throws MPIException {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm dupWithInfo(Info hints) throws MPIException {
        return (Intracomm) super.dupWithInfo(hints);
    }

    @Override
    public Intracomm iDup() throws MPIException {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    /** A rank whose colour is {@link MPI#UNDEFINED} gets a communicator that {@link #isNull}. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return checked(() -> child(new Intracomm(part(group(), colour, key))));
    }

    /** Splits by host. The type is {@link Comm#TYPE_SHARED}, or {@link MPI#UNDEFINED} for a rank that wants no part. */
    public final Intracomm splitType(int type, int key, Info hints) throws MPIException {
        return checked(() -> {
            if (type != TYPE_SHARED && type != MPI.UNDEFINED) {
                throw new Failure(MPI.ERR_ARG, "The type of a split is TYPE_SHARED or UNDEFINED, but got " + type);
            }
            try (CollectiveGroup host = group().splitByHost()) {
                return child(new Intracomm(part(host, type, key)));
            }
        });
    }

    /** Every rank calls it. The groups of two ranks are equal or disjoint. A rank outside its own gets a communicator that {@link #isNull}. */
    public final Intracomm create(Group members) throws MPIException {
        int[] ranks = checked(() -> members.ranksWithin(localGroup()));
        int own = members.rank();
        return split(own == MPI.UNDEFINED ? own : ranks[0], own);
    }

    /** Works like {@link #create}, but only the group's members have to call it. */
    public final Intracomm createGroup(Group members, int tag) throws MPIException {
        return checked(() -> {
            int[] ranks = members.ranksWithin(localGroup());
            return child(
                    new Intracomm(members.rank() == MPI.UNDEFINED ? null : group().subgroup(ranks, requireTag(tag))));
        });
    }

    /** Ranks keep their order, and those beyond the grid get a communicator that {@link #isNull}. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return onFirstRanks(() -> CartComm.cells(dims), ranks -> CartComm.on(ranks, dims, periods));
    }

    /** Ranks keep their order, and those beyond the graph get a communicator that {@link #isNull}. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        GraphParms graph = checked(() -> new GraphParms(index, edges));
        return onFirstRanks(graph::getIndexCount, ranks -> GraphComm.on(ranks, graph));
    }

    /** Each rank may name any edges: {@code degrees[i]} of them lead from {@code sources[i]} to the next destinations. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights, Info hints, boolean reorder)
            throws MPIException {
        return checked(() -> child(
                GraphComm.on(group(), DistGraphNeighbors.collect(group(), sources, degrees, destinations, weights))));
    }

    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, Info hints, boolean reorder) throws MPIException {
        return createDistGraph(sources, degrees, destinations, null, hints, reorder);
    }

    /** Each rank names its own edges in both directions. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destinationWeights,
            Info hints,
            boolean reorder)
            throws MPIException {
        return checked(() -> child(GraphComm.on(
                group(), new DistGraphNeighbors(sources, sourceWeights, destinations, destinationWeights))));
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info hints, boolean reorder)
            throws MPIException {
        return createDistGraphAdjacent(sources, null, destinations, null, hints, reorder);
    }

    /** Returns a name at which ranks of this world can {@link #connect}. */
    public static String openPort() throws MPIException {
        return MPI.COMM_WORLD.checked(() -> Intercomms.openPort(MPI.COMM_WORLD));
    }

    public static String openPort(Info hints) throws MPIException {
        return openPort();
    }

    public static void closePort(String name) throws MPIException {
        Intercomms.closePort(name);
    }

    /** Every rank calls it, and waits for a group that connects. The root must have opened the port, and the others' is ignored. */
    public final Intercomm accept(String port, int root) throws MPIException {
        return checked(() -> Intercomms.accept(this, root, port));
    }

    public final Intercomm accept(String port, Info hints, int root) throws MPIException {
        return accept(port, root);
    }

    /** Every rank calls it, and waits for the group that accepts at the root's port. */
    public final Intercomm connect(String port, int root) throws MPIException {
        return checked(() -> Intercomms.connect(this, root, port));
    }

    public final Intercomm connect(String port, Info hints, int root) throws MPIException {
        return connect(port, root);
    }

    /** Lets the ranks of this world find a port by a name. */
    public static void publishName(String service, String port) throws MPIException {
        MPI.COMM_WORLD.run(() -> MPI.SERVICES.publish(service, port));
    }

    public static void publishName(String service, Info hints, String port) throws MPIException {
        publishName(service, port);
    }

    public static void unpublishName(String service, String port) throws MPIException {
        MPI.COMM_WORLD.run(() -> MPI.SERVICES.unpublish(service, port));
    }

    public static void unpublishName(String service, Info hints, String port) throws MPIException {
        unpublishName(service, port);
    }

    /** Returns a service's port. It waits up to two seconds for one to be published. */
    public static String lookupName(String service) throws MPIException {
        return MPI.COMM_WORLD.checked(() -> MPI.SERVICES.lookUp(service));
    }

    public static String lookupName(String service, Info hints) throws MPIException {
        return lookupName(service);
    }

    @Override
    Comm like(@Nullable CollectiveTemplate group) {
        return new Intracomm(group);
    }

    /** Returns this rank if a topology of so many nodes includes it, and otherwise {@link MPI#UNDEFINED}. */
    final int rankAmongFirst(long nodes) {
        if (nodes > size()) {
            throw new Failure(
                    MPI.ERR_ARG, "The topology has %d nodes, but there are only %d ranks".formatted(nodes, size()));
        }
        return rank() < nodes ? rank() : MPI.UNDEFINED;
    }

    private <C extends Intracomm> C onFirstRanks(LongSupplier nodes, Function<@Nullable CollectiveTemplate, C> create)
            throws MPIException {
        return checked(() -> {
            int own = rankAmongFirst(nodes.getAsLong());
            if (nodes.getAsLong() == size()) {
                return child(create.apply(group()));
            }
            try (CollectiveGroup inside = part(group(), own == MPI.UNDEFINED ? own : 0, 0)) {
                return child(create.apply(inside));
            }
        });
    }

    private static @Nullable CollectiveGroup part(CollectiveTemplate whole, int colour, int key) {
        if (colour == UNDEFINED_COLOR) {
            throw new IllegalArgumentException("A colour must be below " + UNDEFINED_COLOR);
        }
        CollectiveGroup part = whole.split(colour == MPI.UNDEFINED ? UNDEFINED_COLOR : colour, key);
        if (colour == MPI.UNDEFINED) {
            part.close();
            return null;
        }
        return part;
    }
}
