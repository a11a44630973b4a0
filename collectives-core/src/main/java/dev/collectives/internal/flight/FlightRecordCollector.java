package dev.collectives.internal.flight;

import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.GroupMembers;
import dev.collectives.internal.engine.GroupState;
import dev.collectives.internal.time.Deadline;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.transport.ControlHandler;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ControlFrame;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.FlightRecordReply;
import dev.collectives.internal.wire.ControlMessage.FlightRecordRequest;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.GroupLog;
import dev.collectives.internal.wire.MemberRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Asks the other ranks for their flight records, and answers their queries. Both travel as control messages, so a stuck
 * call does not block them.
 */
public final class FlightRecordCollector implements ControlHandler {
    private static final int CALLS_PER_GROUP = 128;
    private static final int MAX_GROUPS = 32;

    private final Engine engine;
    private final AtomicInteger lastId = new AtomicInteger();
    private final Map<Integer, Query> openQueries = new ConcurrentHashMap<>();

    private record Answer(FlightRecordReply records, long at) {}

    private record Query(long askedAt, Map<Peer, Answer> answers, Thread asker) {}

    public FlightRecordCollector(Engine engine) {
        this.engine = engine;
    }

    @Override
    public boolean handle(Peer sender, ControlFrame frame) {
        ControlMessage message = frame.message();
        if (message instanceof FlightRecordRequest(int id)) {
            sender.send(ownRecords(id));
        } else if (message instanceof FlightRecordReply records) {
            Query query = openQueries.get(records.id());
            if (query != null) {
                query.answers.put(sender, new Answer(records, engine.ticker().nanos()));
                LockSupport.unpark(query.asker);
            }
        } else {
            return false;
        }
        return true;
    }

    /**
     * Returns a snapshot of each rank, in rank order. Returns empty if this rank's engine is closed, or busy in an
     * operator.
     */
    public Optional<List<RankSnapshot>> gather(GroupMembers world) {
        int id = lastId.incrementAndGet();
        Query query = new Query(engine.ticker().nanos(), new ConcurrentHashMap<>(), Thread.currentThread());
        openQueries.put(id, query);
        try {
            return engine.tryInspect(() -> ask(world, id))
                    .flatMap(asked -> {
                        await(query, asked);
                        return engine.tryInspect(() -> ownRecords(id));
                    })
                    .map(own -> IntStream.range(0, world.size())
                            .mapToObj(rank -> snapshot(world, rank, query, own))
                            .toList());
        } finally {
            openQueries.remove(id);
        }
    }

    private int ask(GroupMembers world, int id) {
        List<Peer> reachable = world.others()
                .mapToObj(rank -> engine.transport().peer(world.peerId(rank)))
                .filter(peer -> !peer.isGone() && peer.shares(Feature.FLIGHT_RECORDS))
                .toList();
        reachable.forEach(peer -> peer.send(new FlightRecordRequest(id)));
        return reachable.size();
    }

    private void await(Query query, int asked) {
        Deadline deadline = Deadline.after(Timeouts.FLIGHT_RECORDS, engine.ticker());
        while (query.answers.size() < asked
                && !deadline.hasPassed()
                && !engine.isClosing()
                && !Thread.currentThread().isInterrupted()) {
            engine.ticker().park(deadline.remaining().toNanos());
        }
    }

    private RankSnapshot snapshot(GroupMembers world, int rank, Query query, FlightRecordReply own) {
        MemberRecord process = world.process(rank);
        if (rank == world.rank()) {
            return new RankSnapshot(rank, process, own.clock(), 0, own.groups(), null);
        }
        Peer peer = engine.transport().peer(world.peerId(rank));
        Answer answer = query.answers.get(peer);
        if (answer == null) {
            return RankSnapshot.missing(rank, process, whyMissing(peer));
        }
        boolean sameMachine = process.placement()
                .machine()
                .equals(world.process(world.rank()).placement().machine());
        return new RankSnapshot(
                rank,
                process,
                answer.records.clock(),
                ClockOffset.estimate(answer.records, query.askedAt, answer.at, sameMachine, own.groups()),
                answer.records.groups(),
                null);
    }

    private static String whyMissing(Peer peer) {
        if (peer.isGone()) {
            return peer.isLost() ? "is lost (" + peer.failure() + ")" : "has left";
        }
        return peer.shares(Feature.FLIGHT_RECORDS)
                ? "does not answer: it is stopped, cut off, or stuck in an operator"
                : "runs a release that keeps no flight record";
    }

    /**
     * Returns this rank's records. If there are too many groups, it prefers those that are waiting and then those used
     * last.
     */
    private FlightRecordReply ownRecords(int id) {
        long now = engine.ticker().nanos();
        Map<GroupState, Long> idleNanos = new LinkedHashMap<>();
        for (GroupState group : engine.groups()) {
            GroupLog latest = group.snapshot(1, now);
            idleNanos.put(
                    group,
                    !latest.waits().isEmpty()
                            ? 0
                            : latest.calls().isEmpty()
                                    ? Long.MAX_VALUE
                                    : now - latest.calls().getFirst().enteredAt());
        }
        return new FlightRecordReply(
                id,
                now,
                idleNanos.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue())
                        .limit(MAX_GROUPS)
                        .map(group -> group.getKey().snapshot(CALLS_PER_GROUP, now))
                        .toList());
    }
}
