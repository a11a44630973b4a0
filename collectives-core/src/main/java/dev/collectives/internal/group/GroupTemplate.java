package dev.collectives.internal.group;

import dev.collectives.CollectiveGroup;

/** The template of a group that its user closes. */
class GroupTemplate extends Template implements CollectiveGroup {

    GroupTemplate(Group group, long timeoutNanos) {
        super(() -> group, timeoutNanos);
    }

    @Override
    public final void close() {
        group().engine().runLocked(group().team()::close);
    }
}
