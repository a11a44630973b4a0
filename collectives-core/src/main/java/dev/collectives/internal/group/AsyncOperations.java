package dev.collectives.internal.group;

import dev.collectives.CollectiveRequest;
import dev.collectives.internal.engine.Task;
import java.util.function.Supplier;

/** Implements {@code async()}, which starts each call at once. */
final class AsyncOperations extends NonBlockingOperations<CollectiveRequest> {

    AsyncOperations(Supplier<Group> source, long timeoutNanos) {
        super(source, timeoutNanos);
    }

    @Override
    @SuppressWarnings("GuardedBy") // The superclass holds the lock.
    CollectiveRequest accept(Group group, Task task) {
        group.start(task, timeoutNanos);
        return AsyncRequest.of(group, task);
    }
}
