package dev.collectives.internal.group;

import dev.collectives.internal.algorithm.Collective;
import dev.collectives.internal.engine.exec.CallArgs;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one {@link CallArgs} for each kind of blocking collective, so that a thread's repeated call allocates nothing.
 *
 * <p>A thread fills in the arguments before it has the engine's lock. It therefore only gets an instance that it has
 * created itself, and a second thread that wrongly calls at the same time cannot change them.
 */
final class CallArgsCache {
    private static final int KINDS = Collective.values().length;

    /** Threads read and replace entries without a lock, which the record's final fields make safe. */
    private record Entry(long threadId, CallArgs args) {}

    private final @Nullable Entry[] entries = new Entry[KINDS];

    /** Returns arguments that may hold an earlier call's values, so set all that the collective takes. */
    @SuppressWarnings("EnumOrdinal") // A map would check the key's class on every call.
    CallArgs get(Collective collective) {
        long threadId = Thread.currentThread().threadId();
        Entry entry = entries[collective.ordinal()];
        if (entry == null || entry.threadId != threadId) {
            entry = new Entry(threadId, new CallArgs(collective));
            entries[collective.ordinal()] = entry;
        }
        return entry.args;
    }
}
