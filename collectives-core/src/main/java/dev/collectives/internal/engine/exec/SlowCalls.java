package dev.collectives.internal.engine.exec;

import java.util.concurrent.TimeUnit;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** Reports slow calls to a running JDK Flight Recorder. If none runs, it neither starts JFR nor allocates. */
final class SlowCalls {
    static final long THRESHOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private SlowCalls() {}

    static void report(String group, Call call, long nanos) {
        if (HAS_JFR && FlightRecorder.isInitialized()) {
            SlowCall.commit(group, call, nanos);
        }
    }

    @Name("dev.collectives.SlowCall")
    @Label("Slow Collective Call")
    @Category("Collectives")
    @SuppressWarnings("UnusedVariable") // JFR reads the fields.
    private static final class SlowCall extends Event {
        private static final EventType TYPE = EventType.getEventType(SlowCall.class);

        private String group = "";
        private String signature = "";
        private String algorithm = "";
        private long sequence;

        /** The call's duration. The event itself has none, because a call is known to be slow only at its end. */
        @Timespan
        private long elapsed;

        static void commit(String group, Call call, long nanos) {
            if (TYPE.isEnabled()) {
                SlowCall event = new SlowCall();
                event.group = group;
                event.signature = call.signature.toString();
                event.algorithm = call.counter().algorithm();
                event.sequence = call.signature.sequence();
                event.elapsed = nanos;
                event.commit();
            }
        }
    }
}
