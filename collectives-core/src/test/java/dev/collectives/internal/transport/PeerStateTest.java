package dev.collectives.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.internal.transport.PeerState.Event;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerStateTest {
    @Test
    void theStateDependsOnWhichEventsHaveHappenedAndNotOnTheirOrder() {
        check(PeerState.NEW, List.of());
    }

    private static void check(PeerState state, List<Event> history) {
        boolean left = history.contains(Event.GOODBYE);
        boolean evicted = history.contains(Event.EVICTION);
        boolean failed = evicted || history.contains(Event.CONNECTION_FAILURE);
        boolean heard = history.contains(Event.MESSAGE);

        assertThat(state.isGone()).as("gone after %s", history).isEqualTo(left || failed);
        assertThat(state == PeerState.LEFT).as("left after %s", history).isEqualTo(left);
        assertThat(state == PeerState.LOST)
                .as("lost after %s", history)
                .isEqualTo(!left && failed && (heard || evicted));
        assertThat(state == PeerState.ALIVE).as("alive after %s", history).isEqualTo(heard && !left && !failed);
        if (history.size() < 5) {
            for (Event event : Event.values()) {
                List<Event> longer = new ArrayList<>(history);
                longer.add(event);
                check(state.after(event), longer);
            }
        }
    }
}
