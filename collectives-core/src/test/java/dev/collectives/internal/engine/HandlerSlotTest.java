package dev.collectives.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.wire.ControlMessage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandlerSlotTest {
    private final HandlerSlot slot = new HandlerSlot();
    private final List<Integer> senders = new ArrayList<>();
    private int stops;

    private final GroupHandler handler = new GroupHandler() {
        @Override
        public void received(int rank, ControlMessage message) {
            senders.add(rank);
        }

        @Override
        public void stopped() {
            stops++;
        }
    };

    @Test
    void messagesThatCameBeforeTheHandlerReachItInOrder() {
        slot.received(2, new ControlMessage.JobSignal(0));
        slot.received(1, new ControlMessage.JobSignal(0));
        slot.set(handler);
        slot.received(3, new ControlMessage.JobSignal(1));
        slot.stopped();

        assertThat(senders).containsExactly(2, 1, 3);
        assertThat(stops).isOne();
    }

    @Test
    void aGroupWithoutAHandlerKeepsOnlyTheFirstMessages() {
        for (int rank = 0; rank <= HandlerSlot.MAX_BACKLOG; rank++) {
            slot.received(rank, new ControlMessage.JobSignal(0));
        }
        slot.set(handler);

        assertThat(senders).hasSize(HandlerSlot.MAX_BACKLOG).startsWith(0);
    }
}
