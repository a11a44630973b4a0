package dev.collectives.internal.group;

import dev.collectives.CollectiveRequest;
import dev.collectives.Envelope;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.engine.p2p.Message;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A started call or message. Once a collective call has succeeded and has been awaited, its object goes back to the
 * group, because a new one would have to be planned and bound anew.
 */
@SuppressWarnings("GuardedBy") // The checker does not know Engine.lock.
final class AsyncRequest implements CollectiveRequest {
    private final Group group;

    /** It is null once the call has been given back, which happens under the engine's lock. */
    private volatile @Nullable Task task;

    private int waiters;

    AsyncRequest(Group group, Task task) {
        this.group = group;
        this.task = task;
    }

    /** Returns the request of a task that has just been started. A message that is already through goes back at once. */
    static CollectiveRequest of(Group group, Task task) {
        if (!(task instanceof Message message) || !message.isDone() || message.hasFailed()) {
            return new AsyncRequest(group, task);
        }
        Finished finished =
                new Finished(message.isSend() ? null : group.messages().envelopeOf(message));
        group.messages().recycle(message);
        return finished;
    }

    @Override
    public void await() {
        Task current = task;
        if (current instanceof Message) {
            group.await(current);
        } else if (current != null) {
            awaitCall(current);
        }
    }

    /** A call that is done needs no lock, but is not given back without it. */
    private void awaitCall(Task call) {
        if (!group.engine().tryLock()) {
            // A call that has failed is never given back, and what is read of any other is this request's until then.
            boolean done = call.isDone();
            boolean failed = done && call.hasFailed();
            if (task == null || (done && !failed)) {
                return;
            }
            if (failed) {
                call.requireSuccess();
            }
            // An operator that keeps the lock may be using the call's buffers, so only closing the world ends this
            // wait.
            group.state().lock(Long.MAX_VALUE);
        }
        try {
            awaitLocked();
        } finally {
            group.engine().unlock();
        }
    }

    void awaitLocked() {
        Task current = task;
        if (current == null) {
            return;
        }
        waiters++;
        try {
            group.state().await(current);
        } finally {
            waiters--;
        }
        current.requireSuccess();
        if (waiters == 0 && current instanceof Call call) {
            task = null;
            group.giveBack(call);
        }
    }

    /** The call may be given back and started again while it is polled, so this then looks once more. */
    @Override
    public boolean isDone() {
        Task current = task;
        return current == null || group.poll(current) || task == null;
    }

    @Override
    public CompletableFuture<Void> toFuture() {
        return group.engine().locked(() -> {
            Task current = task;
            if (current == null) {
                return CompletableFuture.completedFuture(null);
            }
            if (!current.isDone()) {
                group.state().progressInBackground();
            }
            return current.future(group.engine().completions());
        });
    }

    @Override
    public Envelope envelope() {
        if (!(task instanceof Message message) || message.isSend() || !message.isDone()) {
            throw noEnvelope();
        }
        message.requireSuccess();
        return message.envelope();
    }

    @Override
    public boolean cancel() {
        return task instanceof Message message
                && group.engine().locked(() -> group.state().cancel(message));
    }

    private static IllegalStateException noEnvelope() {
        return new IllegalStateException("Only a receive that is done has an envelope");
    }

    /** A message that has succeeded. Like any request, it is equal only to itself. */
    private static final class Finished implements CollectiveRequest {
        private final @Nullable Envelope received;

        Finished(@Nullable Envelope received) {
            this.received = received;
        }

        @Override
        public void await() { // There is nothing left to wait for.
        }

        @Override
        public boolean isDone() {
            return true;
        }

        @Override
        public CompletableFuture<Void> toFuture() {
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public Envelope envelope() {
            if (received == null) {
                throw noEnvelope();
            }
            return received;
        }
    }
}
