package dev.collectives.mpi;

import static dev.collectives.mpi.Operands.first;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calls of a {@link Comm} that reduce. */
public abstract class ReductionCalls extends NeighborCalls {
    ReductionCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void reduce(Object send, @Nullable Object receive, int count, Datatype type, Op op, int root)
            throws MPIException {
        startReduce(Mode.BLOCKING, send, receive, count, type, op, root).waitFor();
    }

    public Request iReduce(Buffer send, @Nullable Buffer receive, int count, Datatype type, Op op, int root)
            throws MPIException {
        return startReduce(Mode.ASYNC, send, receive, count, type, op, root);
    }

    Request startReduce(Mode mode, Object send, @Nullable Object receive, int count, Datatype type, Op op, int root)
            throws MPIException {
        return start(
                root,
                data -> calls(mode)
                        .reduce(
                                data.in(send, count, type, op),
                                rank() == root ? data.out(receive, count, type, op) : null,
                                op.toReduceOp(type),
                                root));
    }

    /** Works in place on the root. */
    public void reduce(Object buffer, int count, Datatype type, Op op, int root) throws MPIException {
        startReduce(Mode.BLOCKING, buffer, count, type, op, root).waitFor();
    }

    public Request iReduce(Buffer buffer, int count, Datatype type, Op op, int root) throws MPIException {
        return startReduce(Mode.ASYNC, buffer, count, type, op, root);
    }

    Request startReduce(Mode mode, Object buffer, int count, Datatype type, Op op, int root) throws MPIException {
        return start(root, data -> {
            TypedBuffer both = data.out(buffer, count, type, op);
            return calls(mode).reduce(both, both, op.toReduceOp(type), root);
        });
    }

    public void allReduce(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        if (this instanceof Intercomm) {
            startAllReduce(Mode.BLOCKING, send, receive, count, type, op).waitFor();
            return;
        }
        // This uses no lambda and no request, which would take as long as a short call itself.
        try {
            Operands data = new Operands();
            group().allReduce(data.in(send, count, type, op), data.out(receive, count, type, op), op.toReduceOp(type));
            data.writeBack();
        } catch (RuntimeException e) {
            throw errhandler().handle(e);
        }
    }

    public Request iAllReduce(Buffer send, Buffer receive, int count, Datatype type, Op op) throws MPIException {
        return startAllReduce(Mode.ASYNC, send, receive, count, type, op);
    }

    Request startAllReduce(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .allReduce(data.in(send, count, type, op), data.out(receive, count, type, op), op.toReduceOp(type)));
    }

    /** Works in place. */
    public void allReduce(Object buffer, int count, Datatype type, Op op) throws MPIException {
        try {
            Operands data = new Operands();
            TypedBuffer both = data.out(buffer, count, type, op);
            intraGroup().allReduce(both, both, op.toReduceOp(type));
            data.writeBack();
        } catch (RuntimeException e) {
            throw errhandler().handle(e);
        }
    }

    public Request iAllReduce(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startAllReduce(Mode.ASYNC, buffer, count, type, op);
    }

    Request startAllReduce(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = data.out(buffer, count, type, op);
            return calls(mode).allReduce(both, both, op.toReduceOp(type));
        });
    }

    public void reduceScatter(Object send, Object receive, int[] counts, Datatype type, Op op) throws MPIException {
        startReduceScatter(Mode.BLOCKING, send, receive, counts, type, op).waitFor();
    }

    public Request iReduceScatter(Buffer send, Buffer receive, int[] counts, Datatype type, Op op) throws MPIException {
        return startReduceScatter(Mode.ASYNC, send, receive, counts, type, op);
    }

    Request startReduceScatter(Mode mode, Object send, Object receive, int[] counts, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .reduceScatterV(
                        data.in(send, total(first(size(), counts)), type, op),
                        op.layout(first(size(), counts), type),
                        data.out(receive, counts[rank()], type, op),
                        op.toReduceOp(type)));
    }

    /** Works in place, and writes the result to the start of the buffer. */
    public void reduceScatter(Object buffer, int[] counts, Datatype type, Op op) throws MPIException {
        startReduceScatter(Mode.BLOCKING, buffer, counts, type, op).waitFor();
    }

    public Request iReduceScatter(Buffer buffer, int[] counts, Datatype type, Op op) throws MPIException {
        return startReduceScatter(Mode.ASYNC, buffer, counts, type, op);
    }

    Request startReduceScatter(Mode mode, Object buffer, int[] counts, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = data.out(buffer, total(first(size(), counts)), type, op);
            return calls(mode).reduceScatterV(both, op.layout(first(size(), counts), type), both, op.toReduceOp(type));
        });
    }

    public void reduceScatterBlock(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        startReduceScatterBlock(Mode.BLOCKING, send, receive, count, type, op).waitFor();
    }

    public Request iReduceScatterBlock(Buffer send, Buffer receive, int count, Datatype type, Op op)
            throws MPIException {
        return startReduceScatterBlock(Mode.ASYNC, send, receive, count, type, op);
    }

    Request startReduceScatterBlock(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .reduceScatter(
                        data.in(send, (long) size() * count, type, op),
                        data.out(receive, count, type, op),
                        op.toReduceOp(type)));
    }

    /** Works in place, and writes the result to the start of the buffer. */
    public void reduceScatterBlock(Object buffer, int count, Datatype type, Op op) throws MPIException {
        startReduceScatterBlock(Mode.BLOCKING, buffer, count, type, op).waitFor();
    }

    public Request iReduceScatterBlock(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startReduceScatterBlock(Mode.ASYNC, buffer, count, type, op);
    }

    Request startReduceScatterBlock(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = data.out(buffer, (long) size() * count, type, op);
            return calls(mode).reduceScatter(both, both, op.toReduceOp(type));
        });
    }

    static long total(int[] counts) {
        return IntStream.of(counts).mapToLong(Failure::requireCount).sum();
    }
}
