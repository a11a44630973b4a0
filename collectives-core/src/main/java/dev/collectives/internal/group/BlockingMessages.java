package dev.collectives.internal.group;

import dev.collectives.Envelope;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.engine.p2p.Message;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Makes a group's blocking sends and receives. It reuses their objects, under the engine's lock. */
final class BlockingMessages {
    private static final int ENVELOPES = 64;

    private final GroupState state;
    private final ArgumentBinder arguments;
    private final ArrayDeque<Message> idle = new ArrayDeque<>();

    /** Recent results, since a loop receives the same few messages again and again. */
    private @Nullable Envelope[] envelopes = {};

    BlockingMessages(GroupState state, ArgumentBinder arguments) {
        this.state = state;
        this.arguments = arguments;
    }

    void send(TypedBuffer data, int destination, int tag, long timeoutNanos) {
        state.lock(timeoutNanos);
        Message send = null;
        try {
            send = take();
            arguments.bind(send, true, data, destination, tag, true);
            state.post(send, timeoutNanos, true);
            await(send);
        } finally {
            end(send, null);
        }
    }

    Envelope receive(TypedBuffer data, int source, int tag, long timeoutNanos) {
        state.lock(timeoutNanos);
        Message receive = null;
        try {
            receive = take();
            arguments.bind(receive, false, data, source, tag, true);
            state.post(receive, timeoutNanos, true);
            await(receive);
            return envelopeOf(receive);
        } finally {
            end(receive, null);
        }
    }

    Envelope sendReceive(
            TypedBuffer in,
            int destination,
            int sendTag,
            TypedBuffer out,
            int source,
            int receiveTag,
            long timeoutNanos) {
        state.lock(timeoutNanos);
        Message send = null;
        Message receive = null;
        try {
            send = take();
            receive = take();
            arguments.bind(send, true, in, destination, sendTag, true);
            arguments.bind(receive, false, out, source, receiveTag, true);
            state.post(send, timeoutNanos, true);
            state.post(receive, timeoutNanos, true);
            state.await(send);
            await(receive);
            send.requireSuccess();
            return envelopeOf(receive);
        } finally {
            end(send, receive);
        }
    }

    Message take() {
        state.requireOpen();
        Message message = idle.pollLast();
        return message == null ? new Message() : message;
    }

    private void await(Message message) {
        state.await(message);
        message.requireSuccess();
    }

    Envelope envelopeOf(Message receive) {
        if (envelopes.length == 0) {
            envelopes = new Envelope[ENVELOPES];
        }
        int slot = (receive.peer() * 17 + receive.tag()) & (ENVELOPES - 1);
        Envelope envelope = envelopes[slot];
        if (envelope == null || !receive.has(envelope)) {
            envelope = receive.envelope();
            envelopes[slot] = envelope;
        }
        return envelope;
    }

    private void end(@Nullable Message first, @Nullable Message second) {
        try {
            recycle(second);
            recycle(first);
        } finally {
            state.engine().unlock();
        }
    }

    /** A message that has failed, or that an error has left pending, stays with its halted group. */
    void recycle(@Nullable Message message) {
        if (message != null && message.isDone() && !message.hasFailed()) {
            message.memory().unbind();
            idle.addLast(message);
        }
    }
}
