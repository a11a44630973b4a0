package dev.collectives.mpi;

import dev.collectives.ClaimedMessage;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Holds the message that a matched probe has found, which no other receive can take. */
public final class Message {
    private @Nullable Match match;

    private record Match(MessageCalls comm, ClaimedMessage message) {}

    public Message() {}

    public boolean isNull() {
        return match == null;
    }

    /** Returns whether the probe named {@link MPI#PROC_NULL}. */
    public boolean isNoProc() {
        return match != null && match.message.probe().source() == MPI.PROC_NULL;
    }

    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return comm.checked(() -> hold(comm, comm.group().claim(comm.source(source, tag), tag)));
    }

    /** Returns null if no such message has come. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        return comm.checked(() ->
                        comm.group().tryClaim(comm.source(source, tag), tag).map(found -> hold(comm, found)))
                .orElse(null);
    }

    public Status mRecv(Object buffer, int count, Datatype type) throws MPIException {
        return receive(buffer, count, type).waitStatus();
    }

    public Request imRecv(Buffer buffer, int count, Datatype type) throws MPIException {
        return receive(buffer, count, type);
    }

    private Status hold(MessageCalls comm, ClaimedMessage message) {
        match = new Match(comm, message);
        return comm.statusOf(message.probe());
    }

    private Request receive(Object buffer, int count, Datatype type) throws MPIException {
        Match found = match;
        if (found == null) {
            throw new MPIException(MPI.ERR_REQUEST, "This message is null. Probe first", null);
        }
        Request request = found.comm.request(() -> found.comm.receiving(buffer, count, type, found.message::receive));
        match = null;
        return request;
    }
}
