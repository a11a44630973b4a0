package dev.collectives.mpi;

import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator of one group of ranks. */
public class Intracomm extends Comm {
    /** The colour that stands for {@link MPI#UNDEFINED} in a split, in which those ranks must still take part. */
    private static final int UNDEFINED_COLOR = Integer.MAX_VALUE;

    Intracomm(@Nullable CollectiveTemplate group) {
        super(group);
    }

    @Override
    public Intracomm dup() throws MPIException {
        return MPIException.wrap(() -> new Intracomm(group().duplicate()));
    }

    /** A rank whose colour is {@link MPI#UNDEFINED} gets a communicator that {@link #isNull}. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return MPIException.wrap(() -> new Intracomm(part(colour, key)));
    }

    /** Ranks keep their order, and those beyond the grid get a communicator that {@link #isNull}. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return MPIException.wrap(() -> {
            long cells = IntStream.of(dims).asLongStream().reduce(1, Math::multiplyExact);
            if (cells >= size() || cells < 1) {
                return CartComm.on(group(), dims, periods);
            }
            try (CollectiveGroup inside = part(rank() < cells ? 0 : MPI.UNDEFINED, 0)) {
                return CartComm.on(inside, dims, periods);
            }
        });
    }

    private @Nullable CollectiveGroup part(int colour, int key) {
        if (colour == UNDEFINED_COLOR) {
            throw new IllegalArgumentException("A colour must be below " + UNDEFINED_COLOR);
        }
        CollectiveGroup part = group().split(colour == MPI.UNDEFINED ? UNDEFINED_COLOR : colour, key);
        if (colour == MPI.UNDEFINED) {
            part.close();
            return null;
        }
        return part;
    }

    public final void scan(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        startScan(Mode.BLOCKING, send, receive, count, type, op).waitFor();
    }

    public final Request iScan(Buffer send, Buffer receive, int count, Datatype type, Op op) throws MPIException {
        return startScan(Mode.ASYNC, send, receive, count, type, op);
    }

    private Request startScan(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .scan(
                        op.cast(data.in(send, count, type), type),
                        op.cast(data.out(receive, count, type), type),
                        op.toReduceOp(type)));
    }

    /** Works in place. */
    public final void scan(Object buffer, int count, Datatype type, Op op) throws MPIException {
        startScan(Mode.BLOCKING, buffer, count, type, op).waitFor();
    }

    public final Request iScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startScan(Mode.ASYNC, buffer, count, type, op);
    }

    private Request startScan(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = op.cast(data.out(buffer, count, type), type);
            return calls(mode).scan(both, both, op.toReduceOp(type));
        });
    }

    public final void exScan(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        startExScan(Mode.BLOCKING, send, receive, count, type, op).waitFor();
    }

    public final Request iExScan(Buffer send, Buffer receive, int count, Datatype type, Op op) throws MPIException {
        return startExScan(Mode.ASYNC, send, receive, count, type, op);
    }

    private Request startExScan(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .exclusiveScan(
                        op.cast(data.in(send, count, type), type),
                        op.cast(data.out(receive, count, type), type),
                        op.toReduceOp(type)));
    }

    /** Works in place. */
    public final void exScan(Object buffer, int count, Datatype type, Op op) throws MPIException {
        startExScan(Mode.BLOCKING, buffer, count, type, op).waitFor();
    }

    public final Request iExScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startExScan(Mode.ASYNC, buffer, count, type, op);
    }

    private Request startExScan(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = op.cast(data.out(buffer, count, type), type);
            return calls(mode).exclusiveScan(both, both, op.toReduceOp(type));
        });
    }
}
