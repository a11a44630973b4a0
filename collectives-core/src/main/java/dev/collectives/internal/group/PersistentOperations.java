package dev.collectives.internal.group;

import dev.collectives.PersistentCollective;
import dev.collectives.internal.engine.Task;
import dev.collectives.internal.engine.exec.Call;
import dev.collectives.internal.memory.LeakDetector;
import java.lang.ref.Cleaner.Cleanable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Implements {@code persistent()}, which keeps each call for repeated starts. */
final class PersistentOperations extends NonBlockingOperations<PersistentCollective> {

    PersistentOperations(Supplier<Group> source, long timeoutNanos) {
        super(source, timeoutNanos);
    }

    @Override
    PersistentCollective accept(Group group, Task task) {
        if (task instanceof Call call) {
            group.state().reserve(call);
        }
        return new PersistentRequest(group, task);
    }

    private final class PersistentRequest implements PersistentCollective {
        private final Group group;
        private final Task task;
        private final AtomicBoolean closed;
        private final Cleanable leakReport;

        PersistentRequest(Group group, Task task) {
            this.group = group;
            this.task = task;
            // The report must not refer to this object, and so not to its fields.
            AtomicBoolean isClosed = new AtomicBoolean();
            closed = isClosed;
            leakReport = LeakDetector.track(
                    this,
                    "A persistent call of group '" + group.members().name() + "'",
                    () -> !isClosed.get() && !group.state().isClosed());
        }

        @Override
        @SuppressWarnings("GuardedBy") // The checker does not know Engine.lock.
        public void start() {
            group.state().lock(timeoutNanos);
            try {
                if (closed.get()) {
                    throw new IllegalStateException("This persistent call is closed");
                }
                requireDone();
                if (!task.buffersAreOpen()) {
                    throw new IllegalStateException("A buffer of this persistent call is closed");
                }
                group.start(task, timeoutNanos);
            } finally {
                group.engine().unlock();
            }
        }

        @Override
        public void await() {
            group.await(task);
        }

        @Override
        public boolean isDone() {
            return group.poll(task);
        }

        @Override
        public void close() {
            group.engine().runLocked(() -> {
                requireDone();
                closed.set(true);
                leakReport.clean();
                if (task instanceof Call call) {
                    group.state().release(call);
                }
            });
        }

        private void requireDone() {
            if (!task.isDone()) {
                throw new IllegalStateException("The last start of this persistent call is not done. Await it first");
            }
        }
    }
}
