package dev.collectives.internal.flight;

import dev.collectives.internal.engine.Engine;
import dev.collectives.internal.engine.Members;
import dev.collectives.internal.engine.Team;
import dev.collectives.internal.transport.Peer;
import dev.collectives.internal.wire.ControlMessage;
import dev.collectives.internal.wire.ControlMessage.Records;
import dev.collectives.internal.wire.ControlMessage.RecordsWanted;
import dev.collectives.internal.wire.Feature;
import dev.collectives.internal.wire.GroupLog;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * Asks the other ranks for their flight records, and answers their queries. Both travel as control messages, so a stuck
 * call does not block them.
 */
public final class FlightDesk {
    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final int CALLS = 128;
    private static final int MOST_GROUPS = 32;

    private final Engine engine;
    private final AtomicInteger lastId = new AtomicInteger();
    private final Map<Integer, Question> open = new ConcurrentHashMap<>();

    private record Answer(Records records, long at) {}

    private record Question(long askedAt, Map<Peer, Answer> answers, Semaphore arrivals) {}

    public FlightDesk(Engine engine) {
        this.engine = engine;
    }

    /** Runs under the engine's lock. */
    public void received(Peer sender, ControlMessage message) {
        if (message instanceof RecordsWanted(int id)) {
            sender.send(ownRecords(id));
        } else if (message instanceof Records records) {
            Question question = open.get(records.id());
            if (question != null) {
                question.answers.put(sender, new Answer(records, System.nanoTime()));
                question.arrivals.release();
            }
        }
    }

    /**
     * Returns a snapshot of each rank, in rank order. Returns empty if this rank's engine is closed, or busy in an
     * operator.
     */
    public Optional<List<Testimony>> gather(Members world) {
        int id = lastId.incrementAndGet();
        Question question = new Question(System.nanoTime(), new ConcurrentHashMap<>(), new Semaphore(0));
        open.put(id, question);
        try {
            return engine.peek(() -> ask(world, id))
                    .flatMap(asked -> {
                        await(question, asked);
                        return engine.peek(() -> ownRecords(id));
                    })
                    .map(own -> IntStream.range(0, world.size())
                            .mapToObj(rank -> testimony(world, rank, question, own))
                            .toList());
        } finally {
            open.remove(id);
        }
    }

    private int ask(Members world, int id) {
        List<Peer> reachable = world.others()
                .mapToObj(rank -> engine.transport().peer(world.peerId(rank)))
                .filter(peer -> !peer.isGone() && peer.shares(Feature.FLIGHT_RECORDS))
                .toList();
        reachable.forEach(peer -> peer.send(new RecordsWanted(id)));
        return reachable.size();
    }

    private static void await(Question question, int asked) {
        try {
            boolean _ = question.arrivals.tryAcquire(asked, PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Testimony testimony(Members world, int rank, Question question, Records own) {
        MemberRecord process = world.process(rank);
        if (rank == world.rank()) {
            return new Testimony(rank, process, own.clock(), 0, own.groups(), null);
        }
        Peer peer = engine.transport().peer(world.peerId(rank));
        Answer answer = question.answers.get(peer);
        if (answer == null) {
            return Testimony.missing(rank, process, whyMissing(peer));
        }
        boolean sameMachine = process.placement()
                .machine()
                .equals(world.process(world.rank()).placement().machine());
        return new Testimony(
                rank,
                process,
                answer.records.clock(),
                Clocks.offset(answer.records, question.askedAt, answer.at, sameMachine, own.groups()),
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
    private Records ownRecords(int id) {
        long now = System.nanoTime();
        Map<Team, Long> idleNanos = new LinkedHashMap<>();
        for (Team team : engine.teams()) {
            GroupLog latest = team.log(1, now);
            idleNanos.put(
                    team,
                    !latest.waits().isEmpty()
                            ? 0
                            : latest.calls().isEmpty()
                                    ? Long.MAX_VALUE
                                    : now - latest.calls().getFirst().enteredAt());
        }
        return new Records(
                id,
                now,
                idleNanos.entrySet().stream()
                        .sorted(Map.Entry.comparingByValue())
                        .limit(MOST_GROUPS)
                        .map(team -> team.getKey().log(CALLS, now))
                        .toList());
    }
}
