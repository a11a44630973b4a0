package dev.collectives.mpi;

import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.NeighborGroup;
import dev.collectives.NeighborOperations;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.group.AwaitedOperations;
import dev.collectives.internal.group.MpiHooks;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The base of {@link Comm}. It holds the group, and turns MPI's arguments into a started call. */
abstract class Communicator {
    /** The groups of this process's communicators and files. */
    private static final Map<Object, CollectiveTemplate> IN_USE = new ConcurrentHashMap<>();

    private volatile @Nullable CollectiveTemplate group;
    private volatile Errhandler errhandler = Errhandler.INITIAL;

    /** Every message checks its peer against this, and the template takes longer to answer. It is 0 until the first. */
    private int knownSize;

    /** The world's communicator, from which this one descends. */
    private Communicator world = this;

    /** Says whether a call is done by the time that it returns its request. */
    enum Mode {
        BLOCKING,
        ASYNC
    }

    Communicator(@Nullable CollectiveTemplate group) {
        setGroup(group);
    }

    /** Fails the other ranks' calls on every communicator and file of this process. */
    static void abortAll(MPIException why) {
        IN_USE.values().forEach(group -> group.abort(why));
    }

    /** Sets the group of a communicator or a file that {@link #abortAll} breaks. Null means that it has none any more. */
    static void abortWithProgram(Object owner, @Nullable CollectiveTemplate group) {
        IN_USE.compute(owner, (_, _) -> group);
    }

    /** Returns whether this communicator has been freed, or does not include this rank. */
    public boolean isNull() {
        return group == null;
    }

    final void setGroup(@Nullable CollectiveTemplate next) {
        group = next;
        abortWithProgram(this, next);
    }

    final CollectiveTemplate group() {
        CollectiveTemplate present = group;
        if (present == null) {
            throw new Failure(
                    MPI.ERR_COMM,
                    "This communicator is null: it was freed, or leaves this rank out, or the call is not between MPI.Init and MPI.Finalize");
        }
        return present;
    }

    /** Returns the group for a collective among the local ranks. */
    CollectiveTemplate intraGroup() {
        return group();
    }

    final CollectiveTemplate world() {
        return world.group();
    }

    /** Lets a communicator that has been made from this one inherit from it. */
    final <C extends Communicator> C child(C created) {
        Communicator heir = created;
        heir.world = world;
        heir.errhandler = errhandler;
        return created;
    }

    final Errhandler errhandler() {
        return errhandler;
    }

    final void useErrhandler(Errhandler handler) {
        errhandler = handler;
    }

    final <T> T checked(Supplier<T> call) throws MPIException {
        return errhandler.check(call);
    }

    final void run(Runnable call) throws MPIException {
        errhandler.run(call);
    }

    final NeighborGroup grid() {
        if (group() instanceof NeighborGroup grid) {
            return grid;
        }
        throw new Failure(MPI.ERR_TOPOLOGY, "Only a grid or a graph has neighbours");
    }

    final NeighborOperations<CollectiveRequest> neighborCalls(Mode mode) {
        return mode == Mode.BLOCKING ? AwaitedOperations.of(grid()) : grid().async();
    }

    final int rank() {
        return group().rank() - firstLocal();
    }

    // The local ranks, and the peers that calls name, are each a range of the group. Only in an intercommunicator do
    // they differ.

    int firstLocal() {
        return 0;
    }

    int size() {
        return group().size();
    }

    int firstPeer() {
        return 0;
    }

    int peers() {
        if (knownSize == 0) {
            knownSize = size();
        }
        return knownSize;
    }

    final Group localGroup() {
        return processes(firstLocal(), size());
    }

    final Group peerGroup() {
        return processes(firstPeer(), peers());
    }

    final CollectiveOperations<CollectiveRequest> calls(Mode mode) {
        return calls(intraGroup(), mode);
    }

    static CollectiveOperations<CollectiveRequest> calls(CollectiveTemplate group, Mode mode) {
        return mode == Mode.BLOCKING ? AwaitedOperations.of(group) : group.async();
    }

    final Request request(Supplier<Pending> call) throws MPIException {
        return new Request(checked(call), this::errhandler);
    }

    final Request start(Function<Operands, CollectiveRequest> call) throws MPIException {
        Operands data = new Operands();
        return request(() -> Pending.of(call.apply(data), () -> {
            data.writeBack();
            return new Status();
        }));
    }

    final Request start(int root, Function<Operands, CollectiveRequest> call) throws MPIException {
        checked(() -> Failure.requireRank(root, intraGroup().size(), MPI.ERR_ROOT, "root"));
        return start(call);
    }

    final TypedBuffer ownBlock(TypedBuffer all) {
        long block = all.count() / size();
        return all.slice(rank() * block, block);
    }

    final TypedBuffer ownBlock(BlockBuffer all) {
        Layout layout = all.layout();
        return all.buffer().slice(layout.count(rank()) == 0 ? 0 : layout.offset(rank()), layout.count(rank()));
    }

    private Group processes(int first, int count) {
        return new Group(Arrays.copyOfRange(new MpiHooks(group()).processIds(), first, first + count));
    }
}
