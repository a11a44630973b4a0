package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds a group's {@link GroupHandler}, and the messages that faster ranks send before it is set. */
final class HandlerSlot {
    /** Most groups never get a handler, so the backlog must not grow without a limit. */
    static final int MAX_BACKLOG = 64;

    private static final Logger LOG = LoggerFactory.getLogger(HandlerSlot.class);

    private final List<Received> backlog = new ArrayList<>();
    private @Nullable GroupHandler handler;

    private record Received(int rank, ControlMessage message) {}

    void set(GroupHandler handler) {
        this.handler = handler;
        backlog.forEach(early -> handler.received(early.rank, early.message));
        backlog.clear();
    }

    void received(int rank, ControlMessage message) {
        if (handler != null) {
            handler.received(rank, message);
        } else if (backlog.size() < MAX_BACKLOG) {
            backlog.add(new Received(rank, message));
        } else {
            LOG.warn("Dropped a control message that its group has no handler for: {}", message);
        }
    }

    void stopped() {
        if (handler != null) {
            handler.stopped();
        }
    }
}
