package dev.collectives.mpi;

import dev.collectives.CollectiveRequest;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.memory.Buffers;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps copies of the messages of buffered sends until they have gone. The attached array only says how many bytes they may take. */
final class BufferedSends {
    /** Open MPI sends a message of this length without the buffer, and programs have come to rely on that. */
    private static final int FREE_BYTES = 4096;

    private final Queue<Sent> pending = new ArrayDeque<>();
    private byte @Nullable [] attached;
    private long used;

    private record Sent(CollectiveRequest request, long bytes) {}

    synchronized void attach(byte[] buffer) {
        if (attached != null) {
            throw new Failure(MPI.ERR_BUFFER, "A buffer is attached already");
        }
        attached = buffer;
    }

    synchronized void send(TypedBuffer data, Function<TypedBuffer, CollectiveRequest> send) {
        long length = Buffers.view(data).bytes();
        long bytes = length <= FREE_BYTES ? 0 : length + MPI.BSEND_OVERHEAD;
        while (!pending.isEmpty() && pending.element().request.isDone()) {
            release(pending.remove());
        }
        long room = attached == null ? 0 : attached.length;
        if (used + bytes > room) {
            pending.removeIf(sent -> sent.request.isDone() && release(sent));
        }
        if (used + bytes > room) {
            throw new Failure(
                    MPI.ERR_BUFFER,
                    "A buffered send needs %d bytes, but only %d of the %d from MPI.attachBuffer are free"
                            .formatted(bytes, room - used, room));
        }
        pending.add(new Sent(send.apply(Buffers.copyOnHeap(data, () -> {})), bytes));
        used += bytes;
    }

    /** Waits until the messages have gone. Returns the array, or null if none is attached. */
    byte @Nullable [] detach() {
        List<Sent> sent;
        byte[] buffer;
        synchronized (this) {
            sent = List.copyOf(pending);
            buffer = attached;
            pending.clear();
            attached = null;
            used = 0;
        }
        sent.forEach(message -> message.request.await());
        return buffer;
    }

    /** A send that has failed has broken its communicator, whose next call says so. */
    private boolean release(Sent sent) {
        used -= sent.bytes;
        return true;
    }
}
