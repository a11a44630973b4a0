package dev.collectives.internal.hazelcast.rendezvous;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.Knock;
import dev.collectives.internal.hazelcast.member.MemberConfig;
import dev.collectives.internal.hazelcast.member.MemberFinder;
import dev.collectives.internal.hazelcast.member.MemberLog;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.member.Neighbourhood;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Reads a world's membership without joining the world. It joins the Hazelcast cluster briefly, as a lite member. */
public final class Onlooker {
    private static final Duration ANSWER = Duration.ofSeconds(2);

    private Onlooker() {}

    /**
     * Returns the records of the ranks, followed by those of the waiting processes.
     *
     * @throws CollectiveException if no record can be read; the message gives the reason and the fix
     */
    public static List<MemberRecord> look(JoinSettings join, MemberSettings member) throws InterruptedException {
        Neighbourhood neighbourhood = new Neighbourhood(member, 1);
        if (!Knock.at(neighbourhood.addresses(), member.address(), _ -> ANSWER).containsValue(Knock.Response.MEMBER)) {
            throw failure("no node answers at any of these addresses. They are those of collectives.cluster.members");
        }
        FutureTask<Lobby.Contents> reading = new FutureTask<>(() -> read(join, member, neighbourhood));
        Thread.ofPlatform().daemon().start(reading);
        try {
            return processes(reading.get(join.timeout().toMillis(), TimeUnit.MILLISECONDS), join);
        } catch (ExecutionException | TimeoutException e) {
            reading.cancel(true);
            throw new CollectiveException(
                    "the nodes there are no world named '%s'. Set COLLECTIVES_CLUSTER_NAME as they have it"
                            .formatted(join.name()),
                    List.of(),
                    e);
        }
    }

    private static Lobby.Contents read(JoinSettings join, MemberSettings member, Neighbourhood neighbourhood) {
        MemberLog.silenceStaticLoggers();
        HazelcastInstance hazelcast =
                Hazelcast.newHazelcastInstance(MemberConfig.of(join, member, new MemberFinder(neighbourhood, 1))
                        .setLiteMember(true));
        try {
            return new Lobby(hazelcast, join).read();
        } finally {
            hazelcast.getLifecycleService().terminate();
        }
    }

    private static List<MemberRecord> processes(Lobby.Contents lobby, JoinSettings join) {
        if (!lobby.tickets().isEmpty()) {
            return lobby.tickets().stream()
                    .sorted(Comparator.comparing(Ticket::isWaiting)
                            .thenComparingInt(Ticket::pin)
                            .thenComparingLong(ticket -> ticket.member().pid()))
                    .map(Ticket::member)
                    .toList();
        }
        if (!lobby.outsiders().isEmpty()) {
            throw failure("the secret is %s. Set COLLECTIVES_CLUSTER_SECRET as the nodes have it"
                    .formatted(join.secret().isSet() ? "wrong" : "missing"));
        }
        throw failure(
                lobby.unreadable().isEmpty()
                        ? "no process of '" + join.name() + "' is there yet"
                        : String.valueOf(lobby.unreadable().getFirst().cause().getMessage()));
    }

    private static CollectiveException failure(String problem) {
        return new CollectiveException(problem, List.of());
    }
}
