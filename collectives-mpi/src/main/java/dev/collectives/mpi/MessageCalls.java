package dev.collectives.mpi;

import dev.collectives.CollectiveTemplate;
import dev.collectives.Envelope;
import java.nio.Buffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The sends and receives of a {@link Comm}. */
public abstract class MessageCalls extends Communicator {
    MessageCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    public void send(Object buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        startSend(Mode.BLOCKING, buffer, count, type, destination, tag).waitFor();
    }

    public Request iSend(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return startSend(Mode.ASYNC, buffer, count, type, destination, tag);
    }

    public Status recv(Object buffer, int count, Datatype type, int source, int tag) throws MPIException {
        return startReceive(Mode.BLOCKING, buffer, count, type, source, tag).waitStatus();
    }

    public Request iRecv(Buffer buffer, int count, Datatype type, int source, int tag) throws MPIException {
        return startReceive(Mode.ASYNC, buffer, count, type, source, tag);
    }

    public Status sendRecv(
            Object send,
            int sendCount,
            Datatype sendType,
            int destination,
            int sendTag,
            Object receive,
            int receiveCount,
            Datatype receiveType,
            int source,
            int receiveTag)
            throws MPIException {
        Operands data = new Operands();
        return exchange(
                data,
                () -> group().sendReceive(
                                data.in(send, sendCount, sendType),
                                destination,
                                sendTag,
                                data.out(receive, receiveCount, receiveType),
                                source,
                                receiveTag),
                receiveType);
    }

    public Status sendRecvReplace(
            Object buffer, int count, Datatype type, int destination, int sendTag, int source, int receiveTag)
            throws MPIException {
        return sendRecv(buffer, count, type, destination, sendTag, buffer, count, type, source, receiveTag);
    }

    private static Status exchange(Operands data, Supplier<Envelope> call, Datatype type) throws MPIException {
        Status status = new Status(MPIException.wrap(call), type);
        data.writeBack();
        return status;
    }

    private Request startSend(Mode mode, Object buffer, int count, Datatype type, int destination, int tag)
            throws MPIException {
        return start(data -> calls(mode).send(data.in(buffer, count, type), destination, tag));
    }

    private Request startReceive(Mode mode, Object buffer, int count, Datatype type, int source, int tag)
            throws MPIException {
        Operands data = new Operands();
        return new Request(
                MPIException.wrap(() -> calls(mode).receive(data.out(buffer, count, type), source, tag)), data, type);
    }
}
