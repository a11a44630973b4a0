package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;

/** The template of a group that the user has created and must close. */
class GroupTemplate extends Template implements CollectiveGroup {

    GroupTemplate(Group group, long timeoutNanos) {
        super(() -> group, timeoutNanos);
    }

    @Override
    public final void close() {
        group().engine().runLocked(group().team()::close);
    }
}
