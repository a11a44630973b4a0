package dev.collectives.internal.group;

import dev.collectives.CollectiveRequest;
import dev.collectives.Envelope;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.p2p.Message;
import java.util.concurrent.CompletableFuture;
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
        return new AsyncRequest(group, task);
    }

    private record AsyncRequest(Group group, Task task) implements CollectiveRequest {

        @Override
        public void await() {
            group.await(task);
        }

        @Override
        public boolean isDone() {
            return group.poll(task);
        }

        @Override
        public CompletableFuture<Void> toFuture() {
            return group.engine().locked(() -> {
                if (!task.isDone()) {
                    group.state().progressInBackground();
                }
                return task.future(group.engine().completions());
            });
        }

        @Override
        public Envelope envelope() {
            if (!(task instanceof Message message) || message.isSend() || !task.isDone()) {
                throw new IllegalStateException("Only a receive that is done has an envelope");
            }
            task.requireSuccess();
            return message.envelope();
        }
    }
}
