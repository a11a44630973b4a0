package dev.collectives.internal.hazelcast.rendezvous;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveException;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.member.LiteMember;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import dev.collectives.internal.hazelcast.member.MemberThreads;
import dev.collectives.internal.wire.MemberRecord;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Reads a world's membership without joining the world. It joins the Hazelcast cluster briefly, as a lite member. */
public final class MembershipReader {
    private MembershipReader() {}

    /**
     * Returns the records of the ranks, followed by those of the waiting processes.
     *
     * @throws CollectiveException if no record can be read; the message gives the reason and the fix
     */
    public static List<MemberRecord> readMembers(JoinSettings join, MemberSettings member) throws InterruptedException {
        LiteMember lite = new LiteMember(join, member);
        if (!lite.anySeedAnswers()) {
            throw failure("no node answers at any of these addresses. They are those of collectives.cluster.members");
        }
        FutureTask<RendezvousStore.StoreContents> reading = new FutureTask<>(() -> readStore(join, lite));
        MemberThreads.unstarted("collectives-membership", reading).start();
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

    private static RendezvousStore.StoreContents readStore(JoinSettings join, LiteMember lite) {
        HazelcastInstance hazelcast = lite.start();
        try {
            return new RendezvousStore(hazelcast, join).read();
        } finally {
            hazelcast.getLifecycleService().terminate();
        }
    }

    private static List<MemberRecord> processes(RendezvousStore.StoreContents contents, JoinSettings join) {
        if (!contents.registrations().isEmpty()) {
            return contents.registrations().stream()
                    .sorted(Comparator.comparing(Registration::isWaiting)
                            .thenComparingInt(Registration::requestedRank)
                            .thenComparingLong(
                                    registration -> registration.member().pid()))
                    .map(Registration::member)
                    .toList();
        }
        if (!contents.unauthenticated().isEmpty()) {
            throw failure("the secret is %s. Set COLLECTIVES_CLUSTER_SECRET as the nodes have it"
                    .formatted(join.secret().isSet() ? "wrong" : "missing"));
        }
        throw failure(
                contents.unreadable().isEmpty()
                        ? "no process of '" + join.name() + "' is there yet"
                        : String.valueOf(
                                contents.unreadable().getFirst().cause().getMessage()));
    }

    private static CollectiveException failure(String problem) {
        return new CollectiveException(problem, List.of());
    }
}
