package dev.collectives.internal.hazelcast.rendezvous;

import static dev.collectives.internal.hazelcast.Joiners.assertOneWorld;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.spi.exception.TargetDisconnectedException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.bootstrap.Roster;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.hazelcast.Joiners.Joiner;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.wire.Abilities;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireWriter;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLockTarget;

/** Tests the rules of joining, on an application's own long-lived member and its client. */
@ResourceLock(value = Loopback.JVM, mode = ResourceAccessMode.READ, target = ResourceLockTarget.CHILDREN)
class SharedHazelcastTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final Duration SHORT = Duration.ofSeconds(2);

    private static HazelcastInstance member;
    private static HazelcastInstance client;

    private final String job = UUID.randomUUID().toString();

    @AutoClose
    private final Joiners joiners = new Joiners();

    @BeforeAll
    static void startHazelcast() {
        Config config = Loopback.memberConfig();
        config.getMapConfig("default")
                .setInMemoryFormat(InMemoryFormat.OBJECT)
                .setNearCacheConfig(
                        new NearCacheConfig().setCacheLocalEntries(true).setInvalidateOnChange(false));
        member = Hazelcast.newHazelcastInstance(config);
        client = Loopback.clientOf(member);
    }

    @AfterAll
    static void stopHazelcast() {
        client.shutdown();
        member.shutdown();
    }

    @ConcurrentTest
    void membersAndClientsFormOneWorldAndLeaveNoTrace() {
        assertOneWorld(join(3), join(3), joiners.start(HazelcastDiscovery.through(member, settings(3, null, LONG))));

        joiners.close();

        await().until(() -> lobbyMap().keySet().isEmpty());
        assertThat(member.getLifecycleService().isRunning()).isTrue();
        assertThat(client.getLifecycleService().isRunning()).isTrue();
    }

    @Test
    @ResourceLock(Loopback.JVM) // It would hold up those that have short timeouts.
    void thirtyTwoRanksFormOneWorld() {
        assertOneWorld(Stream.generate(() -> join(32)).limit(32).toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void pinsAreHonouredAndTheRestFillTheGaps() {
        Joiner last = join(4, 3, LONG);
        Joiner free = join(4);
        Joiner first = join(4, 0, LONG);

        assertOneWorld(last, free, first, join(4));
        assertThat(first.roster().rank()).isZero();
        assertThat(last.roster().rank()).isEqualTo(3);
    }

    @ConcurrentTest
    void jobsOfDifferentNamesNeverMix() {
        JoinSettings other = new JoinSettings(job + "-other", 2, null, LONG);
        Joiner ours = join(2);
        Joiner theirs = joiners.start(HazelcastDiscovery.through(client, other));

        assertOneWorld(theirs, joiners.start(HazelcastDiscovery.through(client, other)));
        assertThat(ours.outcome()).isNotDone();
        assertOneWorld(ours, join(2));
    }

    @ConcurrentTest
    void aRankClaimedTwiceFailsAllWhoWait() {
        Joiner bystander = join(3);
        awaitTickets(1);
        Joiner one = join(3, 1, LONG);
        Joiner another = join(3, 1, LONG);

        for (Joiner joiner : List.of(bystander, one, another)) {
            assertThat(joiner.failure())
                    .hasMessageContainingAll("Rank 1 is claimed more than once", one.process(), another.process());
            assertThat(joiner.failure().ranks()).containsExactly(1);
        }
    }

    @ConcurrentTest
    void differingSizesFailBoth() {
        Joiner two = join(2);
        Joiner three = join(3);

        for (Joiner joiner : List.of(two, three)) {
            assertThat(joiner.failure())
                    .hasMessageContaining("different sizes: 2 (%s) and 3 (%s)", two.process(), three.process());
        }
    }

    @ConcurrentTest
    void aTimeoutSaysHowManyCameAndWhoIsMissing() {
        Joiner early = join(4, 0, SHORT);
        Joiner late = join(4, 2, SHORT.plusSeconds(1));

        for (Joiner joiner : List.of(early, late)) {
            assertThat(joiner.failure())
                    .isInstanceOf(CollectiveTimeoutException.class)
                    .hasMessageContainingAll("2 of 4", early.process() + " as rank 0", "Missing: ranks 1, 3.");
            assertThat(joiner.failure().ranks()).containsExactly(1, 3);
        }
        assertThat(late.failure()).hasMessageContaining("as rank 0 (since gone)");
    }

    @ConcurrentTest
    void aProcessThatGaveUpLosesItsPlace() {
        assertThat(join(2, 0, SHORT).failure()).isInstanceOf(CollectiveTimeoutException.class);

        assertOneWorld(join(2, 0, LONG), join(2));
    }

    @ConcurrentTest
    void theTicketsOfTheDeadNeitherCountNorConflict() {
        Lobby lobby = new Lobby(member, settings(2, null, LONG));
        lobby.post(Ticket.first(Joiners.record(1), settings(2, null, LONG)));
        lobby.post(Ticket.first(Joiners.record(2), settings(2, 1, LONG)));
        lobby.post(Ticket.first(Joiners.record(3), settings(5, null, LONG)));
        lobbyMap().set("damaged", new byte[] {1, 2, 3});

        assertOneWorld(join(2, 1, LONG), join(2));
    }

    @ConcurrentTest
    void aNewJobFollowsOneThatWasKilled() {
        Lobby lobby = new Lobby(member, settings(2, null, LONG));
        Roster dead = new Roster(0, List.of(Joiners.record(1), Joiners.record(2)));
        lobby.propose(dead.members());
        for (MemberRecord rank : dead.members()) {
            lobby.post(Ticket.first(rank, settings(2, null, LONG)).seatedIn(dead.fingerprint()));
        }

        assertOneWorld(join(2), join(2));
    }

    @ConcurrentTest
    void newJobsFollowFinishedOnesOfTheSameName() {
        for (int size : new int[] {2, 3, 2}) {
            assertOneWorld(Stream.generate(() -> join(size)).limit(size).toArray(Joiner[]::new));
            joiners.close();
        }
    }

    @ConcurrentTest
    void surplusProcessesAreSparesForAsLongAsAnyRankRuns() throws InterruptedException {
        Joiner finished = join(2);
        Joiner running = join(2);
        assertOneWorld(finished, running);
        finished.discovery().close();
        Joiner free = join(2, null, SHORT);
        Joiner pinned = join(2, 1, SHORT);
        Thread.sleep(Lobby.LEASE.plus(SHORT));

        assertThat(free.outcome()).isNotDone();
        assertThat(running.discovery().spares())
                .extracting(spare -> spare.member().token(), Spare::pin)
                .containsExactlyInAnyOrder(
                        tuple(free.self().token(), null), tuple(pinned.self().token(), 1));

        Roster offer = new Roster(1, List.of(running.self(), pinned.self()));
        assertThat(pinned.discovery().seat(offer)).isTrue();
        assertThat(pinned.roster()).isSameAs(offer);
        await().until(() -> running.discovery().spares().size() == 1);
    }

    @ConcurrentTest
    void aProcessThatDoesNotFitARunningWorldIsRefused() {
        assertOneWorld(join(2), join(2));

        assertThat(join(3).failure())
                .hasMessageContaining("collectives.cluster.size is 3 here, but 2 in the running world");
    }

    @ConcurrentTest
    void aRecordBeyondTheLimitIsNeitherPostedNorRead() {
        JoinSettings tight = new JoinSettings(job, 2, null, SHORT, Secret.NONE, LONG, 10);
        assertThat(joiners.start(HazelcastDiscovery.through(client, tight)).failure())
                .hasMessageContaining("collectives.limits.record-size");

        lobbyMap().set("huge", new byte[1 << 20]);
        assertThat(join(2, null, SHORT).failure()).hasMessageContaining("exceed collectives.limits.record-size: 1");
    }

    @ConcurrentTest
    void processesWithDifferentSecretsFormNoWorld() {
        Joiner ours = joiners.start(HazelcastDiscovery.through(
                client, new JoinSettings(job, 2, null, SHORT, Secret.of("ours"), LONG, 1000)));
        Joiner theirs = join(2);

        assertThat(ours.failure())
                .hasMessageContainingAll("1 of 2", "secret differs from this process's: " + theirs.process());
        assertOneWorld(theirs, join(2));
    }

    @ConcurrentTest
    void ofTooManyThatStartTogetherOnlyOneWorldForms() {
        List<Joiner> five = Stream.generate(() -> join(2, null, SHORT.multipliedBy(2)))
                .limit(5)
                .toList();
        await().until(() ->
                five.stream().anyMatch(joiner -> joiner.discovery().spares().size() == 3));
        await().during(SHORT)
                .until(() -> five.stream()
                                .filter(joiner -> joiner.outcome().isDone())
                                .count()
                        == 2);

        assertOneWorld(five.stream().filter(joiner -> joiner.outcome().isDone()).toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void lostEntriesArePostedAgain() {
        Joiner waiting = join(2);
        awaitTickets(1);
        lobbyMap().clear();

        assertOneWorld(waiting, join(2));
    }

    @ConcurrentTest
    void aLivingRankOfAnotherReleaseIsNamed() {
        Joiner joiner = join(2);
        MemberRecord ours = Joiners.record(7);
        byte[] record = new MemberRecord(
                        ours.token(),
                        7,
                        ours.placement(),
                        ours.beacon(),
                        true,
                        Map.of(),
                        ours.contact(),
                        new Abilities("9.0.0", 20, 24, "", List.of(), Map.of()))
                .encode();

        await().until(() -> {
            lobbyMap()
                    .set(
                            "newer",
                            Secret.NONE.seal(new WireWriter()
                                    .bytes(record)
                                    .int64(System.nanoTime())
                                    .toBytes()),
                            5,
                            SECONDS);
            return joiner.outcome().isDone();
        });

        assertThat(joiner.failure())
                .hasMessageContainingAll(
                        "pid 7", "release 9.0.0 speaks wire versions 20 to 24", "speaks wire version 1");
    }

    @ConcurrentTest
    void anInterruptEndsTheWaitAndFreesThePlace() {
        Joiner joiner = join(2);
        awaitTickets(1);

        joiner.thread().interrupt();

        assertThat(joiner.failure()).hasMessageContaining("Interrupted");
        awaitTickets(0);
    }

    @ConcurrentTest
    void closingEndsTheWaitAndMayBeRepeated() {
        Joiner joiner = join(2);
        awaitTickets(1);

        joiner.discovery().close();
        joiner.discovery().close();

        assertThat(joiner.failure()).hasMessageContaining("Closed before");
    }

    @ConcurrentTest
    void aClosedDiscoveryDoesNotJoin() {
        Discovery discovery = HazelcastDiscovery.through(client, settings(2, null, LONG));
        discovery.close();

        assertThatThrownBy(() -> discovery.join(Joiners.record(1))).hasMessageContaining("Closed before");
    }

    @ConcurrentTest
    void theTimeoutHoldsWhileAClientIsCutOff() {
        HazelcastInstance lost = Hazelcast.newHazelcastInstance(Loopback.memberConfig());
        HazelcastInstance orphan = Loopback.clientOf(lost);
        try {
            lost.getLifecycleService().terminate();

            assertThat(joiners.start(HazelcastDiscovery.through(orphan, settings(2, null, SHORT)))
                            .failure())
                    .isInstanceOf(CollectiveTimeoutException.class)
                    .hasMessageContaining("Hazelcast did not answer within 2 s");
        } finally {
            // The discovery closes first, as in a context. A client's shutdown rethrows the interrupt of a getMap that
            // is still ending.
            joiners.close();
            orphan.shutdown();
        }
    }

    @ConcurrentTest
    void aConnectionThatBreaksAsTheLobbyIsOpenedIsTriedAgain() {
        AtomicBoolean broken = new AtomicBoolean();
        HazelcastInstance flaky = (HazelcastInstance) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {HazelcastInstance.class}, (_, method, arguments) -> {
                    if (method.getName().equals("getMap") && !broken.getAndSet(true)) {
                        throw new TargetDisconnectedException("Connection closed by the other side");
                    }
                    return method.invoke(client, arguments);
                });

        assertOneWorld(joiners.start(HazelcastDiscovery.through(flaky, settings(2, null, LONG))), join(2));
        assertThat(broken).isTrue();
    }

    @ConcurrentTest
    void aHazelcastThatShutsDownFailsTheJoin() {
        HazelcastInstance stopping = Loopback.clientOf(member);
        Joiner joiner = joiners.start(HazelcastDiscovery.through(stopping, settings(2, null, LONG)));
        awaitTickets(1);

        stopping.shutdown();

        assertThat(joiner.failure()).hasMessageContaining("Hazelcast has shut down");
    }

    private Joiner join(int size) {
        return join(size, null, LONG);
    }

    private Joiner join(int size, Integer rank, Duration timeout) {
        return joiners.start(HazelcastDiscovery.through(client, settings(size, rank, timeout)));
    }

    private JoinSettings settings(int size, Integer rank, Duration timeout) {
        return new JoinSettings(job, size, rank, timeout);
    }

    private IMap<String, byte[]> lobbyMap() {
        return member.getMap(Lobby.MAP_PREFIX + job);
    }

    private void awaitTickets(int count) {
        await().until(() -> lobbyMap().keySet().size() == count);
    }
}
