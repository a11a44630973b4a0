package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.TypedBuffer;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The prefix reductions of an {@link Intracomm}. */
abstract class ScanCalls extends Comm {
    ScanCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void scan(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        startScan(Mode.BLOCKING, send, receive, count, type, op).waitFor();
    }

    public Request iScan(Buffer send, Buffer receive, int count, Datatype type, Op op) throws MPIException {
        return startScan(Mode.ASYNC, send, receive, count, type, op);
    }

    private Request startScan(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .scan(data.in(send, count, type, op), data.out(receive, count, type, op), op.toReduceOp(type)));
    }

    /** Works in place. */
    public void scan(Object buffer, int count, Datatype type, Op op) throws MPIException {
        startScan(Mode.BLOCKING, buffer, count, type, op).waitFor();
    }

    public Request iScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startScan(Mode.ASYNC, buffer, count, type, op);
    }

    private Request startScan(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = data.out(buffer, count, type, op);
            return calls(mode).scan(both, both, op.toReduceOp(type));
        });
    }

    public void exScan(Object send, Object receive, int count, Datatype type, Op op) throws MPIException {
        startExScan(Mode.BLOCKING, send, receive, count, type, op).waitFor();
    }

    public Request iExScan(Buffer send, Buffer receive, int count, Datatype type, Op op) throws MPIException {
        return startExScan(Mode.ASYNC, send, receive, count, type, op);
    }

    private Request startExScan(Mode mode, Object send, Object receive, int count, Datatype type, Op op)
            throws MPIException {
        return start(data -> calls(mode)
                .exclusiveScan(
                        data.in(send, count, type, op), data.out(receive, count, type, op), op.toReduceOp(type)));
    }

    /** Works in place. */
    public void exScan(Object buffer, int count, Datatype type, Op op) throws MPIException {
        startExScan(Mode.BLOCKING, buffer, count, type, op).waitFor();
    }

    public Request iExScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
        return startExScan(Mode.ASYNC, buffer, count, type, op);
    }

    private Request startExScan(Mode mode, Object buffer, int count, Datatype type, Op op) throws MPIException {
        return start(data -> {
            TypedBuffer both = data.out(buffer, count, type, op);
            return calls(mode).exclusiveScan(both, both, op.toReduceOp(type));
        });
    }
}
