package dev.collectives.mpi;

import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Layout;
import dev.collectives.NeighborGroup;
import dev.collectives.NeighborOperations;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.group.AwaitedOperations;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The base of {@link Comm}. It holds the group, and turns MPI's arguments into a started call. */
abstract class Communicator {
    private static final Set<Communicator> IN_USE = ConcurrentHashMap.newKeySet();

    private volatile @Nullable CollectiveTemplate group;

    /** Says whether a call is done by the time that it returns its request. */
    enum Mode {
        BLOCKING,
        ASYNC
    }

    Communicator(@Nullable CollectiveTemplate group) {
        setGroup(group);
    }

    /** Fails the other ranks' calls on every communicator of this process. */
    static void abortAll(MPIException why) {
        IN_USE.stream()
                .flatMap(communicator -> Stream.ofNullable(communicator.group))
                .forEach(group -> group.abort(why));
    }

    /** Returns whether this communicator has been freed, or does not include this rank. */
    public boolean isNull() {
        return group == null;
    }

    final void setGroup(@Nullable CollectiveTemplate next) {
        group = next;
        if (next == null) {
            IN_USE.remove(this);
        } else {
            IN_USE.add(this);
        }
    }

    final CollectiveTemplate group() {
        CollectiveTemplate present = group;
        if (present == null) {
            throw new IllegalStateException(
                    "This communicator is null: it was freed, or leaves this rank out, or the call is not between MPI.Init and MPI.Finalize");
        }
        return present;
    }

    final NeighborGroup grid() {
        if (group() instanceof NeighborGroup grid) {
            return grid;
        }
        throw new IllegalStateException("Only a Cartesian communicator has neighbours");
    }

    final NeighborOperations<CollectiveRequest> neighborCalls(Mode mode) {
        return mode == Mode.BLOCKING ? AwaitedOperations.of(grid()) : grid().async();
    }

    final int rank() {
        return group().rank();
    }

    final int size() {
        return group().size();
    }

    final CollectiveOperations<CollectiveRequest> calls(Mode mode) {
        return mode == Mode.BLOCKING ? AwaitedOperations.of(group()) : group().async();
    }

    final Request start(Function<Operands, CollectiveRequest> call) throws MPIException {
        Operands data = new Operands();
        return new Request(MPIException.wrap(() -> call.apply(data)), data, null);
    }

    final TypedBuffer ownBlock(TypedBuffer all) {
        long block = all.count() / size();
        return all.slice(rank() * block, block);
    }

    final TypedBuffer ownBlock(BlockBuffer all) {
        Layout layout = all.layout();
        return all.buffer().slice(layout.count(rank()) == 0 ? 0 : layout.offset(rank()), layout.count(rank()));
    }
}
