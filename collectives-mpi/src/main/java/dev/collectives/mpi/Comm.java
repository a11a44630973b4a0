package dev.collectives.mpi;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.group.MpiHooks;
import dev.collectives.internal.memory.Buffers;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. A buffer is an array of a primitive type or a {@link java.nio.Buffer}, which is read from its start in
 * this machine's byte order, whatever its position.
 */
public class Comm extends ReductionCalls implements Freeable, Cloneable {
    /** The kind of {@link Intracomm#splitType} that groups the ranks of one host. */
    public static final int TYPE_SHARED = 0;

    private static final Attributes.Keyvals KEYVALS = new Attributes.Keyvals();

    private final Attributes attributes = new Attributes(KEYVALS);
    private volatile String name = "";
    private volatile Info info = Info.copyOf(null);
    private @Nullable Request duplication;

    Comm(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public final int getRank() throws MPIException {
        return checked(this::rank);
    }

    public final int getSize() throws MPIException {
        return checked(this::size);
    }

    /** Returns the local group, if this is an intercommunicator. */
    public final Group getGroup() throws MPIException {
        return checked(this::localGroup);
    }

    public final boolean isInter() throws MPIException {
        getSize();
        return this instanceof Intercomm;
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
    public final int getTopology() throws MPIException {
        getSize();
        return topology();
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    @SuppressWarnings("ReferenceEquality")
    public static int compare(Comm first, Comm second) throws MPIException {
        return first.checked(() -> {
            int groups = Math.max(
                    first.localGroup().comparedWith(second.localGroup()),
                    first.peerGroup().comparedWith(second.peerGroup()));
            return first == second ? MPI.IDENT : Math.max(MPI.CONGRUENT, groups);
        });
    }

    /** The duplicate has the same topology, attributes, info and error handler. */
    public Comm dup() throws MPIException {
        return checked(() -> copyOn(duplicateGroup()));
    }

    public Comm dupWithInfo(Info hints) throws MPIException {
        Comm copy = dup();
        copy.setInfo(hints);
        return copy;
    }

    /** The duplicate may be used once its {@link #getRequest} has been waited for. */
    public Comm iDup() throws MPIException {
        return checked(() -> {
            MpiHooks.Duplicate started = new MpiHooks(group()).startDuplicate();
            Comm copy = copyOn(null);
            copy.duplication = new Request(
                    new Pending() {
                        @Override
                        public boolean isDone() {
                            return started.request().isDone();
                        }

                        @Override
                        public Status await() {
                            copy.setGroup(started.finish().get());
                            return new Status();
                        }
                    },
                    this::errhandler);
            return copy;
        });
    }

    /** Returns the request of the {@link #iDup} that has made this communicator, or null if none has. */
    public final @Nullable Request getRequest() {
        return duplication;
    }

    /** Works like {@link #dup}, but throws {@link IllegalStateException}. */
    @Override
    public Comm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public final void free() throws MPIException {
        run(() -> {
            if (!(group() instanceof CollectiveGroup own) || this == MPI.COMM_SELF) {
                throw new Failure(MPI.ERR_COMM, "COMM_WORLD and COMM_SELF cannot be freed");
            }
            own.close();
            setGroup(null);
        });
    }

    /** Waits for all ranks, and frees this communicator. */
    public final void disconnect() throws MPIException {
        barrier();
        free();
    }

    /**
     * Connects two groups that have no rank in common. All ranks of both call it, each with its own group.
     *
     * @param remoteLeader the other group's leader, as a rank of this communicator. Only the leaders use this communicator
     */
    public final Intercomm createIntercomm(Comm local, int localLeader, int remoteLeader, int tag) throws MPIException {
        return local.checked(() -> Intercomms.between(local, localLeader, this, remoteLeader, tag));
    }

    /** Fails the other ranks' calls, and ends this process with that status. */
    public final void abort(int status) throws MPIException {
        abortAll(new MPIException("abort(" + status + ")"));
        System.exit(status);
    }

    public final void setErrhandler(Errhandler handler) throws MPIException {
        getSize();
        useErrhandler(checked(() -> requireNonNull(handler, "The error handler is null")));
    }

    public final Errhandler getErrhandler() throws MPIException {
        return errhandler();
    }

    public void callErrhandler(int errorCode) throws MPIException {
        errhandler().call(errorCode);
    }

    public final void setName(String name) throws MPIException {
        this.name = name;
    }

    public final String getName() throws MPIException {
        return name;
    }

    public final void setInfo(Info hints) throws MPIException {
        info = Info.copyOf(hints);
    }

    public final Info getInfo() throws MPIException {
        return Info.copyOf(info);
    }

    public static int createKeyval() throws MPIException {
        return KEYVALS.create();
    }

    public static void freeKeyval(int keyval) throws MPIException {
        KEYVALS.free(keyval);
    }

    public final void setAttr(int keyval, Object value) throws MPIException {
        run(() -> attributes.set(keyval, value));
    }

    /** Returns null if the attribute is not set. Every communicator has the predefined ones, such as {@link MPI#TAG_UB}. */
    public final @Nullable Object getAttr(int keyval) throws MPIException {
        getSize();
        return switch (keyval) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL, MPI.APPNUM -> 0;
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> checked(() -> world().size());
            default ->
                checked(() -> Optional.ofNullable(attributes.get(keyval))).orElse(null);
        };
    }

    public final void deleteAttr(int keyval) throws MPIException {
        run(() -> attributes.delete(keyval));
    }

    /** Sets each item of {@code inOut} to that of {@code in} combined with it. */
    public static void reduceLocal(Object in, Object inOut, int count, Datatype type, Op op) throws MPIException {
        MPIException.wrap(() -> {
            Operands data = new Operands();
            ReduceOp operator = op.toReduceOp(type);
            TypedBuffer result = data.out(inOut, count, type, op);
            if (result.count() > 0) {
                Buffers.reduce(data.in(in, count, type, op), result, operator);
            }
            data.writeBack();
            return result;
        });
    }

    int topology() {
        return MPI.UNDEFINED;
    }

    CollectiveTemplate duplicateGroup() {
        return group().duplicate();
    }

    /** Returns a communicator of the same class and topology. */
    Comm like(@Nullable CollectiveTemplate group) {
        return new Comm(group);
    }

    private Comm copyOn(@Nullable CollectiveTemplate group) {
        Comm copy = child(like(group));
        copy.attributes.copyFrom(attributes);
        copy.info = info;
        return copy;
    }
}
