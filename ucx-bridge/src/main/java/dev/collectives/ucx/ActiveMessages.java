package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_FLAG_WHOLE_MSG;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_CB;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_ID;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.AmHandlerParam;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives a worker's active messages. The callback only queues what arrives, because it must not call into
 * UCX.
 */
final class ActiveMessages {
    private static final int ID = 0;

    private final Queue<byte[]> arrived = new ArrayDeque<>();
    private final List<OutgoingMessage> sending = new ArrayList<>();
    private final UcxWorker worker;

    ActiveMessages(UcxWorker worker) {
        this.worker = worker;
    }

    void listen(long workerHandle, Arena lifetime) {
        register(workerHandle, ID, lifetime, this::onMessage);
    }

    /** Has UCX pass the messages with this id to the receiver. */
    static void register(long workerHandle, int id, Arena lifetime, Receiver receiver) {
        // The arguments are those of ucp_am_recv_callback_t.
        MemorySegment callback = CCallback.pointerTo(lifetime, (_, _, _, data, length, _, _) -> {
            receiver.onMessage(data, length);
            return Ucp.OK;
        });
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment parameters = Ucp.struct(arena);
            parameters.set(
                    JAVA_LONG,
                    AmHandlerParam.FIELD_MASK,
                    UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_CB);
            parameters.set(JAVA_INT, AmHandlerParam.ID, id);
            parameters.set(JAVA_INT, AmHandlerParam.FLAGS, UCP_AM_FLAG_WHOLE_MSG);
            parameters.set(ADDRESS, AmHandlerParam.CB, callback);
            Ucp.require("receive active messages", Ucp.SET_AM_HANDLER, workerHandle, parameters.address());
        }
    }

    private void onMessage(long data, long length) {
        arrived.add(Libc.at(data, length).toArray(JAVA_BYTE));
    }

    void send(long endpoint, byte[] message) {
        MemorySegment copy = Libc.malloc(message.length).copyFrom(MemorySegment.ofArray(message));
        UcxRequest request = new UcxRequest(worker);
        request.started(Ucp.sendMessage(endpoint, ID, copy.address(), copy.byteSize()), false);
        sending.add(new OutgoingMessage(request, copy));
        freeCompleted();
    }

    byte @Nullable [] poll() {
        return arrived.poll();
    }

    boolean hasArrivals() {
        return !arrived.isEmpty();
    }

    boolean isSending() {
        return !sending.isEmpty();
    }

    void freeCompleted() {
        for (int i = sending.size() - 1; i >= 0; i--) {
            if (sending.get(i).request.isDone()) {
                Libc.free(sending.remove(i).memory);
            }
        }
    }

    /** Stops tracking unfinished sends. Their memory is not freed, because UCX may still read it. */
    void abandon() {
        sending.forEach(unfinished -> unfinished.request.abandon());
        sending.clear();
    }

    /** Reads a message, whose memory is valid only during the call. */
    interface Receiver {
        void onMessage(long data, long length);
    }

    private record OutgoingMessage(UcxRequest request, MemorySegment memory) {}
}
