package dev.collectives.internal.hazelcast.member;

import dev.collectives.internal.concurrent.LibraryThreads;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The group of the embedded members' threads, which logs what they do not catch.
 *
 * <p>Hazelcast stops its executors while their tasks still run. A task that then schedules another, as the handler of
 * a change of members does, is rejected, and the JVM would print that on standard error.
 */
public final class MemberThreads extends ThreadGroup {
    private static final MemberThreads GROUP = new MemberThreads();

    private MemberThreads() {
        super("collectives-hazelcast");
    }

    /** Returns a thread that may start a member. Hazelcast has no thread factory to set, but its threads inherit this one's group. */
    public static Thread unstarted(String name, Runnable body) {
        return LibraryThreads.unstarted(GROUP, name, body);
    }

    @Override
    public void uncaughtException(Thread thread, Throwable thrown) {
        if (thread.getName().startsWith(MemberConfig.THREAD_PREFIX)) {
            LoggerFactory.getLogger("com.hazelcast")
                    .atLevel(MemberLogBridge.isRoutine(thrown) ? Level.DEBUG : Level.WARN)
                    .setCause(thrown)
                    .log("A task of the embedded member has failed");
        } else {
            super.uncaughtException(thread, thrown);
        }
    }
}
