package dev.collectives.internal.hazelcast.member;

import static java.util.Objects.requireNonNull;
import static org.slf4j.event.Level.DEBUG;
import static org.slf4j.event.Level.WARN;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.core.LifecycleListener;
import com.hazelcast.logging.LogEvent;
import com.hazelcast.logging.LoggingService;
import com.hazelcast.spi.exception.RetryableException;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Passes an embedded member's log to SLF4J: its errors as warnings, and the rest as debug output. Hazelcast warns of
 * every rank that comes or goes, which is routine here, and whatever stops a join is reported by the join.
 */
final class MemberLogBridge implements HazelcastInstanceAware, LifecycleListener {
    /**
     * Turns off Hazelcast's own logging. Its SLF4J adapter keeps the levels, and lowering those would also silence the
     * application's instance.
     */
    static final String TYPE = "none";

    private static final int MAX_CAUSES = 100;

    private @Nullable LoggingService logging;

    /**
     * Turns off Hazelcast's static loggers. The first member does so too, but only after it has printed advice on JVM
     * flags that we do not need.
     */
    static void silenceStaticLoggers() {
        com.hazelcast.logging.Logger.newLoggerFactory(TYPE);
    }

    @Override
    public void setHazelcastInstance(HazelcastInstance instance) {
        logging = instance.getLoggingService();
    }

    @Override
    public void stateChanged(LifecycleEvent event) {
        if (event.getState() == LifecycleState.STARTING) {
            boolean debug = LoggerFactory.getLogger("com.hazelcast").isDebugEnabled();
            requireNonNull(logging).addLogListener(debug ? Level.INFO : Level.SEVERE, MemberLogBridge::forward);
        }
    }

    /** Returns whether an error says only that this member or another one is leaving. */
    static boolean isRoutine(@Nullable Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> cause instanceof RejectedExecutionException
                        || cause instanceof HazelcastInstanceNotActiveException
                        || cause instanceof RetryableException);
    }

    private static void forward(LogEvent event) {
        LogRecord entry = event.getLogRecord();
        LoggerFactory.getLogger(entry.getLoggerName())
                .atLevel(entry.getLevel().equals(Level.SEVERE) && !isRoutine(entry.getThrown()) ? WARN : DEBUG)
                .setCause(entry.getThrown())
                .log(entry.getMessage());
    }
}
