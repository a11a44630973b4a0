package dev.collectives.internal.transport;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks whether another process runs, and answers for this one. It works without the engine, its lock and its link. */
public interface LivenessService {
    /** What a probe has found. */
    enum Liveness {
        GONE,
        /** The process exists, though it may be stopped. */
        REACHABLE,
        /** The host does not answer. The process may still run on the other side of a partition. */
        UNREACHABLE,
        /** This process could not ask, as when it has no file descriptor left. */
        UNKNOWN
    }

    /**
     * What a running process says of itself.
     *
     * @param heldUp whether the application keeps its engine from sending heartbeats
     * @param lost the processes that it has given up, by {@link MemberRecord#callerId()}
     */
    record ProcessStatus(boolean heldUp, List<Long> lost) {
        /** A process of an earlier release says nothing. */
        public static final ProcessStatus NONE = new ProcessStatus(false, List.of());
    }

    /** The result of one probe. It has a status only if the process has answered, and so was running. */
    record ProbeResult(Liveness liveness, @Nullable ProcessStatus status) {
        public ProbeResult(Liveness liveness) {
            this(liveness, null);
        }
    }

    /** Probes a process. This can block for a few seconds. */
    ProbeResult ask(MemberRecord process);

    /** Sets the source of this process's answers. Another thread calls it, without the engine's lock. */
    void answerWith(Supplier<ProcessStatus> status);
}
