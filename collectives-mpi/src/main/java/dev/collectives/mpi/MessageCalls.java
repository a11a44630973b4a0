package dev.collectives.mpi;

import dev.collectives.CollectiveOperations;
import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.Envelope;
import dev.collectives.Probe;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.nio.Buffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The sends and receives of a {@link Comm}. A ready send is a standard one, as the standard allows. */
public abstract class MessageCalls extends Communicator {
    private enum SendMode {
        STANDARD,
        BUFFERED,
        SYNCHRONOUS
    }

    MessageCalls(@Nullable CollectiveTemplate group) {
        super(group);
    }

    // The plain send and receive use no lambda and no request, which would take as long as the message itself.

    public void send(Object buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        try {
            group().send(Operands.read(buffer, count, type), destination(destination, tag), tag);
        } catch (RuntimeException e) {
            throw errhandler().handle(e);
        }
    }

    public Status recv(Object buffer, int count, Datatype type, int source, int tag) throws MPIException {
        if (buffer instanceof boolean[]) {
            return startReceive(buffer, count, type, source, tag).waitStatus();
        }
        try {
            return statusOf(group().receive(Operands.items(buffer, count, type, true), source(source, tag), tag), type);
        } catch (RuntimeException e) {
            throw errhandler().handle(e);
        }
    }

    /** Copies the message, within the room that {@link MPI#attachBuffer} has given, and returns at once. */
    public void bSend(Object buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        checked(() -> sending(SendMode.BUFFERED, buffer, count, type, destination, tag));
    }

    /** Returns only once a receive has matched the message. */
    public void sSend(Object buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        run(() -> group().sendSynchronously(Operands.read(buffer, count, type), destination(destination, tag), tag));
    }

    public void rSend(Object buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        send(buffer, count, type, destination, tag);
    }

    public Request iSend(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return request(() -> sending(SendMode.STANDARD, buffer, count, type, destination, tag));
    }

    public Request ibSend(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return request(() -> sending(SendMode.BUFFERED, buffer, count, type, destination, tag));
    }

    public Request isSend(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return request(() -> sending(SendMode.SYNCHRONOUS, buffer, count, type, destination, tag));
    }

    public Request irSend(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return iSend(buffer, count, type, destination, tag);
    }

    public Request iRecv(Buffer buffer, int count, Datatype type, int source, int tag) throws MPIException {
        return startReceive(buffer, count, type, source, tag);
    }

    public Prequest sendInit(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return persistentSend(SendMode.STANDARD, buffer, count, type, destination, tag);
    }

    public Prequest bSendInit(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return persistentSend(SendMode.BUFFERED, buffer, count, type, destination, tag);
    }

    public Prequest sSendInit(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return persistentSend(SendMode.SYNCHRONOUS, buffer, count, type, destination, tag);
    }

    public Prequest rSendInit(Buffer buffer, int count, Datatype type, int destination, int tag) throws MPIException {
        return sendInit(buffer, count, type, destination, tag);
    }

    public Prequest recvInit(Buffer buffer, int count, Datatype type, int source, int tag) throws MPIException {
        return checked(() -> {
            TypedBuffer data = Operands.items(buffer, count, type, true);
            int peer = source(source, tag);
            return new Prequest(
                    () -> received(group().async().receive(data, peer, tag), type, new Operands()), this::errhandler);
        });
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
        return checked(() -> {
            Operands data = new Operands();
            Envelope envelope = group().sendReceive(
                            data.in(send, sendCount, sendType),
                            destination(destination, sendTag),
                            sendTag,
                            data.out(receive, receiveCount, receiveType),
                            source(source, receiveTag),
                            receiveTag);
            data.writeBack();
            return statusOf(envelope, receiveType);
        });
    }

    public Status sendRecvReplace(
            Object buffer, int count, Datatype type, int destination, int sendTag, int source, int receiveTag)
            throws MPIException {
        return sendRecv(buffer, count, type, destination, sendTag, buffer, count, type, source, receiveTag);
    }

    public Status probe(int source, int tag) throws MPIException {
        return checked(() -> statusOf(group().probe(source(source, tag), tag)));
    }

    /** Returns null if no such message has come. */
    public @Nullable Status iProbe(int source, int tag) throws MPIException {
        return checked(() -> group().tryProbe(source(source, tag), tag).map(this::statusOf))
                .orElse(null);
    }

    /** Appends the items to packed bytes, and returns the position after them. */
    public int pack(Object in, int count, Datatype type, byte[] packed, int position) throws MPIException {
        return checked(() -> {
            TypedBuffer items = new Operands().in(in, count, type);
            TypedBuffer bytes = part(packed, position, items);
            Buffers.copy(items, bytes);
            return position + (int) bytes.count();
        });
    }

    /** Takes items from packed bytes, and returns the position after them. */
    public int unpack(byte[] packed, int position, Object out, int count, Datatype type) throws MPIException {
        return checked(() -> {
            Operands data = new Operands();
            TypedBuffer items = data.out(out, count, type);
            TypedBuffer bytes = part(packed, position, items);
            Buffers.copy(bytes, items);
            data.writeBack();
            return position + (int) bytes.count();
        });
    }

    public int packSize(int count, Datatype type) throws MPIException {
        return checked(
                () -> Math.toIntExact(Failure.requireCount(count) * type.map().size()));
    }

    /** Checks a receive's source and tag, and returns the source as the template numbers it. */
    final int source(int source, int tag) {
        requireTag(tag == MPI.ANY_TAG ? 0 : tag);
        return source == MPI.ANY_SOURCE ? source : peer(source, "source");
    }

    final Pending receiving(Object buffer, int count, Datatype type, Function<TypedBuffer, CollectiveRequest> receive) {
        Operands data = new Operands();
        return received(receive.apply(data.out(buffer, count, type)), type, data);
    }

    final Status statusOf(Probe probe) {
        return new Status(rankOfPeer(probe.source()), probe.tag(), probe.bytes());
    }

    private Status statusOf(Envelope envelope, Datatype type) {
        return new Status(
                rankOfPeer(envelope.source()),
                envelope.tag(),
                envelope.count() * type.element().byteSize());
    }

    private Request startReceive(Object buffer, int count, Datatype type, int source, int tag) throws MPIException {
        return request(() ->
                receiving(buffer, count, type, data -> group().async().receive(data, source(source, tag), tag)));
    }

    private Pending received(CollectiveRequest receive, Datatype type, Operands data) {
        return Pending.of(receive, () -> {
            data.writeBack();
            return statusOf(receive.envelope(), type);
        });
    }

    private Prequest persistentSend(SendMode mode, Buffer buffer, int count, Datatype type, int destination, int tag)
            throws MPIException {
        return checked(() -> {
            TypedBuffer data = Operands.read(buffer, count, type);
            int peer = destination(destination, tag);
            return new Prequest(() -> sending(mode, data, peer, tag), this::errhandler);
        });
    }

    private Pending sending(SendMode mode, Object buffer, int count, Datatype type, int destination, int tag) {
        return sending(mode, Operands.read(buffer, count, type), destination(destination, tag), tag);
    }

    private Pending sending(SendMode mode, TypedBuffer data, int peer, int tag) {
        CollectiveOperations<CollectiveRequest> calls = group().async();
        if (mode == SendMode.BUFFERED && peer != MPI.PROC_NULL) {
            MPI.BUFFERED_SENDS.send(data, copy -> calls.send(copy, peer, tag));
            return new Pending.Done();
        }
        return Pending.of(
                mode == SendMode.SYNCHRONOUS ? calls.sendSynchronously(data, peer, tag) : calls.send(data, peer, tag),
                Status::new);
    }

    private int destination(int destination, int tag) {
        requireTag(tag);
        return peer(destination, "destination");
    }

    private int peer(int rank, String role) {
        return rank == MPI.PROC_NULL ? rank : firstPeer() + Failure.requireRank(rank, peers(), MPI.ERR_RANK, role);
    }

    private int rankOfPeer(int peer) {
        return peer < 0 ? peer : peer - firstPeer();
    }

    static int requireTag(int tag) {
        if (tag < 0) {
            throw new Failure(MPI.ERR_TAG, "A tag is 0 or more, but got " + tag);
        }
        return tag;
    }

    private static TypedBuffer part(byte[] packed, int position, TypedBuffer items) {
        long bytes = Buffers.view(items).bytes();
        if (position < 0 || bytes > packed.length - position) {
            throw new Failure(
                    position < 0 ? MPI.ERR_ARG : MPI.ERR_TRUNCATE,
                    "%d bytes from position %d do not fit in %d packed bytes"
                            .formatted(bytes, position, packed.length));
        }
        return TypedBuffer.of(packed).slice(position, bytes);
    }
}
