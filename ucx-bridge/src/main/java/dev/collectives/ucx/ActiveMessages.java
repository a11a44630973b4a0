package dev.collectives.ucx;

import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_FLAG_WHOLE_MSG;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_CB;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_FLAGS;
import static dev.collectives.ucx.UcxStructs.AmHandlerParam.UCP_AM_HANDLER_PARAM_FIELD_ID;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.collectives.ucx.UcxStructs.AmHandlerParam;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives a worker's active messages. The callback only queues what arrives, because it must not call into
 * UCX.
 */
final class ActiveMessages {
    private static final int ID = 0;

    /** A round looks at only this many unfinished sends, so that a backlog does not slow every send. */
    private static final int MAX_UNFINISHED_CHECKS = 4;

    private final NativeQueue arrived = new NativeQueue();
    private final Queue<OutgoingMessage> sending = new ArrayDeque<>();
    private final UcxWorker worker;

    ActiveMessages(UcxWorker worker) {
        this.worker = worker;
    }

    void listen() {
        register(worker, ID, arrived::add);
    }

    /** Has UCX pass the messages with this id to the receiver. */
    static void register(UcxWorker worker, int id, Receiver receiver) {
        // The arguments are those of ucp_am_recv_callback_t.
        MemorySegment callback = worker.callback((_, _, _, data, length, _, _) -> {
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
            Ucp.require("receive active messages", Ucp.SET_AM_HANDLER, worker.handle(), parameters.address());
        }
    }

    void send(long endpoint, byte[] message) {
        MemorySegment copy = Libc.malloc(message.length).copyFrom(MemorySegment.ofArray(message));
        UcxRequest request = new UcxRequest(worker);
        sending.add(new OutgoingMessage(request, copy));
        request.started(Ucp.sendMessage(endpoint, ID, copy.address(), copy.byteSize()), false);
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
        for (int checks = Math.min(sending.size(), MAX_UNFINISHED_CHECKS); checks > 0 && !sending.isEmpty(); ) {
            if (sending.element().request.isDone()) {
                Libc.free(sending.remove().memory);
            } else {
                sending.add(sending.remove());
                checks--;
            }
        }
    }

    /** Stops tracking unfinished sends. Their memory is not freed, because UCX may still read it. */
    void abandon() {
        sending.forEach(unfinished -> unfinished.request.abandon());
        sending.clear();
        arrived.clear();
    }

    /** Reads a message, whose memory is valid only during the call. */
    interface Receiver {
        void onMessage(long data, long length);
    }

    private record OutgoingMessage(UcxRequest request, MemorySegment memory) {}
}
