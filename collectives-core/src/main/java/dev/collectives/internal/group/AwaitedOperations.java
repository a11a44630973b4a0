package dev.collectives.internal.group;

import dev.collectives.CollectiveRequest;
import dev.collectives.CollectiveTemplate;
import dev.collectives.NeighborOperations;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.p2p.Message;

/**
 * Makes async calls for a caller that awaits each at once, as the blocking calls of MPI do. Each returns only when it is
 * done, so no other thread is woken for it.
 */
public final class AwaitedOperations extends NonBlockingOperations<CollectiveRequest> {

    private AwaitedOperations(DefaultCollectiveTemplate template) {
        super(template::group, template.timeoutNanos());
    }

    /** The template must be one that this library has created. */
    public static NeighborOperations<CollectiveRequest> of(CollectiveTemplate template) {
        return new AwaitedOperations((DefaultCollectiveTemplate) template);
    }

    @Override
    @SuppressWarnings("GuardedBy") // The superclass holds the lock.
    CollectiveRequest accept(Group group, Task task) {
        group.enqueue(task, timeoutNanos, true);
        AsyncRequest request = new AsyncRequest(group, task);
        request.awaitLocked();
        return task instanceof Message ? AsyncRequest.of(group, task) : request;
    }
}
