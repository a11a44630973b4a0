package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;

/** The template of a group that the user has created and must close. */
class DefaultCollectiveGroup extends DefaultCollectiveTemplate implements CollectiveGroup {

    DefaultCollectiveGroup(Group group, long timeoutNanos) {
        super(() -> group, timeoutNanos);
    }

    @Override
    public final void close() {
        group().engine().runLocked(group().state()::close);
    }
}
