package dev.collectives.internal.group;

import dev.collectives.ClaimedMessage;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveRequest;
import dev.collectives.Envelope;
import dev.collectives.Probe;
import dev.collectives.TypedBuffer;
import dev.collectives.internal.engine.p2p.Message;
import dev.collectives.internal.wire.Feature;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Makes a group's probes and synchronous sends, and the messages that the library sends for itself. */
@SuppressWarnings("GuardedBy") // The checker does not know GroupState.lock.
record SpecialMessages(Group group, long timeoutNanos) {
    /** The library's tags are below this. Those that a user gives to {@code subgroup} are folded into the first half. */
    static final int HIDDEN_TAGS = 1 << 30;

    /** A round of progress reads one message from each peer, and a first message needs some for its channel. */
    private static final int ROUNDS_PER_TRY = 4;

    private static final TypedBuffer NOTHING = TypedBuffer.of(new byte[0]);

    void sendSynchronously(TypedBuffer data, int destination, int tag) {
        run(true, data, destination, tag, message -> message.as(Message.Form.SYNCHRONOUS));
    }

    void sendHidden(TypedBuffer data, int destination, int tag) {
        requireHiddenTags(destination);
        run(true, data, destination, tag, Message::hidden);
    }

    Envelope receiveHidden(TypedBuffer data, int source, int tag) {
        return run(false, data, source, tag, Message::hidden).envelope();
    }

    /** An earlier release would hand such a message to a receive with any tag. */
    void requireHiddenTags(int rank) {
        if (!group.members().process(rank).capabilities().has(Feature.HIDDEN_TAGS)) {
            throw new CollectiveMismatchException(
                    "Rank " + rank + " has a release without this call. Upgrade it", List.of(rank));
        }
    }

    Message probe(Message.Form form, int source, int tag) {
        return run(false, NOTHING, source, tag, message -> message.as(form));
    }

    Optional<Message> tryProbe(Message.Form form, int source, int tag) {
        return tryProbe(source, tag, message -> message.as(form));
    }

    Optional<Message> tryProbe(int source, int tag, UnaryOperator<Message> form) {
        Message probe = locked(() -> {
            Message message = form.apply(group.prepare(false, NOTHING, source, tag));
            group.state().post(message, timeoutNanos, false);
            return message;
        });
        for (int round = 0; round < ROUNDS_PER_TRY && !probe.isDone(); round++) {
            group.poll(probe);
        }
        if (!probe.isDone() && locked(() -> group.state().cancel(probe))) {
            return Optional.empty();
        }
        group.await(probe);
        return Optional.of(probe);
    }

    ClaimedMessage claimed(Message claim) {
        return new ClaimedMessage() {
            private boolean isTaken;

            @Override
            public Probe probe() {
                return claim.probe();
            }

            @Override
            public CollectiveRequest receive(TypedBuffer data) {
                return locked(() -> {
                    if (isTaken) {
                        throw new IllegalStateException("This message has been received");
                    }
                    Message receive = group.prepare(false, data, claim.peer(), claim.tag())
                            .taking(claim);
                    group.start(receive, timeoutNanos);
                    isTaken = true;
                    return AsyncRequest.of(group, receive);
                });
            }
        };
    }

    private Message run(boolean sends, TypedBuffer data, int peer, int tag, UnaryOperator<Message> form) {
        return locked(() -> {
            Message message = group.messages().take();
            group.arguments().bind(message, sends, data, peer, tag, true);
            group.state().post(form.apply(message), timeoutNanos, true);
            group.state().await(message);
            message.requireSuccess();
            return message;
        });
    }

    private <T> T locked(Supplier<T> action) {
        group.state().lock(timeoutNanos);
        try {
            return action.get();
        } finally {
            group.engine().unlock();
        }
    }
}
