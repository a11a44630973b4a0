package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;
import dev.collectives.internal.memory.LeakDetector;
import java.lang.ref.Cleaner.Cleanable;
import java.util.function.Supplier;

/** The template of a group that the user has created and must close. */
class DefaultCollectiveGroup extends DefaultCollectiveTemplate implements CollectiveGroup {

    final Handle handle;

    /** What a group's template shares with all views of it. The group has leaked once this is unreachable. */
    static final class Handle implements Supplier<Group> {
        private final Group group;
        private final Cleanable leakReport;

        Handle(Group group) {
            this.group = group;
            leakReport = LeakDetector.track(
                    this,
                    "Group '" + group.members().name() + "'",
                    () -> !group.state().isClosed());
        }

        @Override
        public Group get() {
            return group;
        }

        private void close() {
            group.state().close();
            leakReport.clean();
        }
    }

    DefaultCollectiveGroup(Group group, long timeoutNanos) {
        this(new Handle(group), timeoutNanos);
    }

    DefaultCollectiveGroup(Handle handle, long timeoutNanos) {
        super(handle, timeoutNanos);
        this.handle = handle;
    }

    @Override
    public final void close() {
        if (!group().state().isClosed()) {
            group().engine().runOrDefer(handle::close);
        }
    }
}
