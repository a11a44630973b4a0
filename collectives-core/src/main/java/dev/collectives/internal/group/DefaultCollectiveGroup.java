package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;
import dev.collectives.internal.memory.LeakDetector;
import java.util.function.Supplier;

/** The template of a group that the user has created and must close. */
class DefaultCollectiveGroup extends DefaultCollectiveTemplate implements CollectiveGroup {

    DefaultCollectiveGroup(Group group, long timeoutNanos) {
        this(tracked(group), timeoutNanos);
    }

    DefaultCollectiveGroup(Supplier<Group> source, long timeoutNanos) {
        super(source, timeoutNanos);
    }

    /** Returns the source that a group's template shares with all views of it. The group has leaked once that is unreachable. */
    static Supplier<Group> tracked(Group group) {
        Supplier<Group> source = () -> group;
        LeakDetector.track(
                source,
                "Group '" + group.members().name() + "'",
                () -> !group.state().isClosed());
        return source;
    }

    @Override
    public final void close() {
        if (!group().state().isClosed()) {
            group().engine().runOrDefer(group().state()::close);
        }
    }
}
