package dev.collectives.internal.engine.p2p;

import dev.collectives.CollectiveTemplate;
import org.jspecify.annotations.Nullable;

/** Holds the receives that no message has matched. A message can match only four keys, whatever their number. */
final class PostedReceives {
    private final KeyedQueues<Message> queues = new KeyedQueues<>();
    private final int ranks;
    private int[] countBySource = {};
    private int fromAnySource;
    private int withAnyTag;

    PostedReceives(int ranks) {
        this.ranks = ranks;
    }

    void add(Message receive) {
        if (countBySource.length == 0) {
            countBySource = new int[ranks];
        }
        queues.add(KeyedQueues.key(receive.peer(), receive.tag()), receive.node);
        receive.awaitsMatch = true;
        count(receive, 1);
    }

    /** Returns whether a message from this source could match a receive. */
    boolean awaits(int source) {
        return !queues.isEmpty() && (fromAnySource > 0 || countBySource[source] > 0);
    }

    /** Returns whether a receive names this source, and none takes any source. */
    boolean awaitsOnly(int source) {
        return fromAnySource == 0 && awaits(source);
    }

    /** Removes and returns the oldest receive that matches a message, or returns null. */
    @Nullable
    Message take(int source, int tag) {
        Message oldest = oldestFrom(source, tag);
        if (fromAnySource > 0) {
            oldest = older(oldest, oldestFrom(CollectiveTemplate.ANY_SOURCE, tag));
        }
        if (oldest != null) {
            remove(oldest);
        }
        return oldest;
    }

    void remove(Message receive) {
        queues.remove(receive.node);
        receive.awaitsMatch = false;
        count(receive, -1);
    }

    void clear() {
        queues.clear();
    }

    private @Nullable Message oldestFrom(int source, int tag) {
        Message exact = queues.first(KeyedQueues.key(source, tag));
        return withAnyTag == 0 || tag < 0
                ? exact
                : older(exact, queues.first(KeyedQueues.key(source, CollectiveTemplate.ANY_TAG)));
    }

    private static @Nullable Message older(@Nullable Message first, @Nullable Message second) {
        return first == null || (second != null && second.order < first.order) ? second : first;
    }

    private void count(Message receive, int change) {
        if (receive.peer() == CollectiveTemplate.ANY_SOURCE) {
            fromAnySource += change;
        } else {
            countBySource[receive.peer()] += change;
        }
        withAnyTag += receive.tag() == CollectiveTemplate.ANY_TAG ? change : 0;
    }
}
