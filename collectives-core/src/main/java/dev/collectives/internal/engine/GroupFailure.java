package dev.collectives.internal.engine;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveMismatchException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.PeerFailedException;
import dev.collectives.internal.wire.ControlMessage;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why a group has failed. Each call that fails throws a new exception made from it, so each has its own stack trace.
 *
 * @param ranks the ranks at fault
 * @param cause known only on the rank where it happened
 */
public record GroupFailure(
        Kind kind,
        List<Integer> ranks,
        String message,
        @Nullable Throwable cause) {

    /** The start of a message from a rank that was not in a call. */
    private static final Pattern BETWEEN_CALLS =
            Pattern.compile("(Group '[^']*' failed )(before its first call|after [^:]* #\\d+)(?=: )");

    /** The ordinals are part of the wire format. */
    public enum Kind {
        ABORTED,
        TIMEOUT,
        MISMATCH,
        PEER_FAILED,
        INTERRUPTED
    }

    public static GroupFailure of(
            Kind kind, List<Integer> ranks, String group, String where, String problem, @Nullable Throwable cause) {
        return new GroupFailure(kind, ranks, "Group '" + group + "' failed " + where + ": " + problem, cause);
    }

    public static GroupFailure of(ControlMessage.Abort abort) {
        Kind kind =
                abort.kind() >= 0 && abort.kind() < Kind.values().length ? Kind.values()[abort.kind()] : Kind.ABORTED;
        return new GroupFailure(kind, abort.ranks(), abort.message(), null);
    }

    /** Names this rank's call, if the rank that named the cause was in none or in another. */
    GroupFailure seenIn(String call) {
        if (kind == Kind.MISMATCH || message.contains(" " + call + ":")) {
            return this;
        }
        Matcher idle = BETWEEN_CALLS.matcher(message);
        return new GroupFailure(
                kind,
                ranks,
                idle.lookingAt()
                        ? idle.group(1) + "at " + call + message.substring(idle.end())
                        : message + ". This rank was in " + call,
                cause);
    }

    @SuppressWarnings("EnumOrdinal")
    public ControlMessage.Abort toAbortMessage(boolean settled) {
        return new ControlMessage.Abort(settled, kind.ordinal(), ranks, message);
    }

    public CollectiveException toException() {
        return switch (kind) {
            case ABORTED -> new CollectiveException(message, ranks, cause);
            case INTERRUPTED -> new CollectiveException(message, ranks, new InterruptedException());
            case TIMEOUT -> new CollectiveTimeoutException(message, ranks);
            case MISMATCH -> new CollectiveMismatchException(message, ranks);
            case PEER_FAILED -> new PeerFailedException(message, ranks);
        };
    }
}
