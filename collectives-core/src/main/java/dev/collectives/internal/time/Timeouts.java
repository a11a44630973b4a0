package dev.collectives.internal.time;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * All timeouts of a world. The user sets the components. The constants belong to the protocols, and are the same
 * in every world.
 *
 * @param call the deadline of a call
 * @param join how long to wait for all ranks to come, or for replacements
 * @param failure how long a rank may be silent before it counts as lost
 * @param spin how long a waiting call keeps its core, or null to let the host's load decide
 */
public record Timeouts(
        Duration call,
        Duration join,
        Duration failure,
        @Nullable Duration spin) {
    // Joining.

    /** How long a process that cannot join waits for the others, to tell them why. */
    public static final Duration JOIN_FAILURE_NOTICE = Duration.ofSeconds(10);

    /** The end of the join timeout that is kept for failing in order. A short timeout keeps a quarter of itself. */
    public static final Duration JOIN_RESERVE = Duration.ofSeconds(5);

    /** How long to wait for the name server, where no other deadline applies. */
    public static final Duration HOST_LOOKUP = Duration.ofSeconds(30);

    /** How long one attempt waits for the coordinator to accept a connection, and again for its greeting. */
    public static final Duration COORDINATOR_GREETING = Duration.ofSeconds(5);

    /** How long the coordinator's account of a failed join may take to arrive. */
    public static final Duration COORDINATOR_LAST_REPLY = Duration.ofMillis(500);

    // Transport.

    /** How long a connection that a port has accepted may take to say who it is, which includes the handshake of TLS. */
    public static final Duration HELLO = Duration.ofSeconds(10);

    /** How often a watched peer is pinged. A short failure timeout makes it an eighth of that timeout. */
    public static final Duration HEARTBEAT_INTERVAL = Duration.ofMillis(400);

    /** A watched peer that has been silent for longer than this, or a third of the failure timeout, is probed. */
    public static final Duration SILENCE_BEFORE_PROBE = Duration.ofMillis(800);

    /** How long a peer stays watched after something has last waited for it. */
    public static final Duration WATCH_LEASE = Duration.ofSeconds(2);

    /** How long a liveness probe waits to connect, and then to read. The socket measures this, not the ticker. */
    public static final Duration LIVENESS_PROBE = Duration.ofSeconds(1);

    /** How long a closing process waits for the answers to its goodbye. */
    public static final Duration GOODBYE = Duration.ofSeconds(2);

    // Engine.

    /** How often a waiting call or message asks the ranks that it waits for what they are doing. */
    public static final Duration STATUS_PROBE_INTERVAL = Duration.ofMillis(500);

    /** A call that has waited this long logs which ranks are late. */
    public static final Duration SLOW_CALL = Duration.ofSeconds(30);

    /** How long to wait for the ranks' status after a mismatch, or for a slow call's warning. */
    public static final Duration STATUS_QUERY = Duration.ofSeconds(1);

    /** How long to wait for the ranks' status once a call's deadline has passed. */
    public static final Duration STATUS_QUERY_AFTER_DEADLINE = Duration.ofMillis(500);

    /** How often an unanswered status query is sent again. */
    public static final Duration STATUS_RESEND_INTERVAL = Duration.ofMillis(50);

    /** How long a rank waits for another to name the cause of a failure, before it settles on its own. */
    public static final Duration ABORT_COORDINATOR = Duration.ofMillis(500);

    /** How long a failed call waits for a link to release its buffers, before it cuts the connection. */
    public static final Duration BUFFER_RELEASE = Duration.ofSeconds(5);

    /** How often an unanswered consensus message is sent again. */
    public static final Duration CONSENSUS_RESEND_INTERVAL = Duration.ofMillis(200);

    /** How long to look for proof that lost ranks are dead, before they count against this side's majority. */
    public static final Duration DEATH_PROOF = Duration.ofSeconds(3);

    /**
     * How long a decision waits if it leaves out a rank that may still run. In this time that rank finds out that the
     * deciding ranks have outlived their loss, so it will not take a later death of theirs for a reason to go on alone.
     */
    public static final Duration EXCLUSION_NOTICE = Duration.ofSeconds(3);

    /** A message to or from a rank that has left fails once their stream has been quiet for this long. */
    public static final Duration STREAM_QUIET = Duration.ofMillis(250);

    /** A rank that has waited this long reads unexpected messages, because their senders may be blocked. */
    public static final Duration RECEIVE_STALL = Duration.ofMillis(100);

    /** How long a rank keeps reading unexpected messages after a stall. */
    public static final Duration RECEIVE_DRAIN = Duration.ofSeconds(1);

    /** How long a report waits for the engine's lock, which a slow operator may hold. */
    public static final Duration INSPECTION = Duration.ofSeconds(1);

    /** The least time that a call waits for the engine's lock, however short its own timeout is. */
    public static final Duration MIN_LOCK_WAIT = Duration.ofSeconds(2);

    /** How long closing waits for the engine's lock, before it leaves the rest to the background. */
    public static final Duration CLOSE_LOCK_WAIT = Duration.ofSeconds(5);

    /** How long closing waits for room in a full heap. */
    public static final Duration CLOSE_MEMORY_WAIT = Duration.ofSeconds(5);

    /** How long a call that has met an error tries to abort its group in order, before it just returns the error. */
    public static final Duration ABORT_AFTER_ERROR = Duration.ofSeconds(1);

    /** How long to wait for the other ranks' flight records. */
    public static final Duration FLIGHT_RECORDS = Duration.ofSeconds(2);

    /** How long pending calls may go on when their world closes. */
    public static final Duration CLOSE_GRACE = Duration.ofSeconds(2);

    // Recovery and jobs.

    /**
     * The shortest deadline for an epoch's first calls. Ranks learn of a new world at different times, so a short call
     * timeout must not apply.
     */
    public static final Duration MIN_EPOCH_SETUP = Duration.ofSeconds(30);

    /** The pause before the job thread repeats what has not worked yet, such as a recovery. */
    public static final Duration JOB_RETRY = Duration.ofMillis(200);

    /** How often the deadlines of queued jobs are checked. */
    public static final Duration JOB_DEADLINE_POLL = Duration.ofMillis(500);

    /** How long closing waits for an interrupted job to end. */
    public static final Duration JOB_STOP = Duration.ofSeconds(5);

    // Discovery through Hazelcast.

    /** How long an entry stays in the rendezvous store unless its owner renews it. */
    public static final Duration RENDEZVOUS_LEASE = Duration.ofSeconds(6);

    /** How often a rank of a running world renews its registration. */
    public static final Duration RENDEZVOUS_RENEWAL = Duration.ofMillis(RENDEZVOUS_LEASE.toMillis() / 4);

    /** The longest time between two polls of a process that waits. */
    public static final Duration RENDEZVOUS_MAX_POLL = Duration.ofMillis(500);

    /** How long a process delays leaving so that others can read its entries. The slowest of them polls three times. */
    public static final Duration RENDEZVOUS_LINGER = Duration.ofMillis(RENDEZVOUS_MAX_POLL.toMillis() * 3);

    /** How long a renewal proves that its process is alive. A waiting process may miss one renewal in this time. */
    public static final Duration RENDEZVOUS_LIVENESS = Duration.ofMillis(RENDEZVOUS_MAX_POLL.toMillis() * 5 / 2);

    /** A member that has not merged with this process's cluster within this time belongs to another job. */
    public static final Duration HAZELCAST_MERGE = Duration.ofSeconds(15);

    public Timeouts withCall(Duration timeout) {
        return new Timeouts(timeout, join, failure, spin);
    }

    public Timeouts withJoin(Duration timeout) {
        return new Timeouts(call, timeout, failure, spin);
    }

    public Timeouts withFailure(Duration timeout) {
        return new Timeouts(call, join, timeout, spin);
    }
}
