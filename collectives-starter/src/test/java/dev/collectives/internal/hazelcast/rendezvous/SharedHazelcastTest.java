package dev.collectives.internal.hazelcast.rendezvous;

import static dev.collectives.Polling.await;
import static dev.collectives.internal.hazelcast.Joiners.assertOneWorld;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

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
import dev.collectives.internal.bootstrap.Membership;
import dev.collectives.internal.bootstrap.Spare;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.hazelcast.Joiners.Joiner;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.time.Timeouts;
import dev.collectives.internal.wire.Capabilities;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.Secret;
import dev.collectives.internal.wire.WireWriter;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Tests the rules of joining, on an application's own long-lived member and its client. The clock stands still until a test advances it. */
class SharedHazelcastTest {
    private static final Duration LONG = Duration.ofMinutes(1);
    private static final Duration SHORT = Duration.ofSeconds(2);

    private static HazelcastInstance member;
    private static HazelcastInstance client;

    private final String job = UUID.randomUUID().toString();
    private final FakeTicker ticker = new FakeTicker();
    private final StoreObserver observer = new StoreObserver(member, job);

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
        assertOneWorld(join(3), join(3), joiners.start(HazelcastDiscovery.using(member, settings(3, null, LONG))));

        joiners.close();

        await().until(() -> storeMap().keySet().isEmpty());
        assertThat(member.getLifecycleService().isRunning()).isTrue();
        assertThat(client.getLifecycleService().isRunning()).isTrue();
    }

    @ConcurrentTest
    void thirtyTwoRanksFormOneWorld() {
        assertOneWorld(Stream.generate(() -> join(32)).limit(32).toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void requestedRanksAreHonouredAndTheRestFillTheGaps() {
        Joiner last = join(4, 3, LONG);
        Joiner free = join(4);
        Joiner first = join(4, 0, LONG);

        assertOneWorld(last, free, first, join(4));
        assertThat(first.membership().rank()).isZero();
        assertThat(last.membership().rank()).isEqualTo(3);
    }

    @ConcurrentTest
    void jobsOfDifferentNamesNeverMix() {
        JoinSettings other = new JoinSettings(job + "-other", 2, null, LONG);
        Joiner ours = join(2);
        Joiner theirs = joiners.start(HazelcastDiscovery.using(client, other));

        assertOneWorld(theirs, joiners.start(HazelcastDiscovery.using(client, other)));
        assertThat(ours.outcome()).isNotDone();
        assertOneWorld(ours, join(2));
    }

    @ConcurrentTest
    void aRankClaimedTwiceFailsAllWhoWait() {
        Joiner bystander = join(3);
        awaitRegistrations(1);
        Joiner one = join(3, 1, LONG);
        Joiner another = join(3, 1, LONG);
        advanceOnceWaiting(3, Timeouts.RENDEZVOUS_LINGER);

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
        advanceOnceWaiting(2, Timeouts.RENDEZVOUS_LINGER);

        for (Joiner joiner : List.of(two, three)) {
            assertThat(joiner.failure())
                    .hasMessageContaining("different sizes: 2 (%s) and 3 (%s)", two.process(), three.process());
        }
    }

    @ConcurrentTest
    void aTimeoutSaysHowManyCameAndWhoIsMissing() {
        Joiner early = join(4, 0, SHORT);
        Joiner late = join(4, 2, SHORT.plusSeconds(1));

        advanceOnceWaiting(2, SHORT);
        observer.awaitWaiting(1);
        assertThat(late.outcome()).isNotDone();
        ticker.advance(Duration.ofSeconds(1));

        for (Joiner joiner : List.of(early, late)) {
            assertThat(joiner.failure())
                    .isInstanceOf(CollectiveTimeoutException.class)
                    .hasMessageContainingAll("2 of 4", early.process() + " as rank 0", "Missing: ranks 1, 3.");
            assertThat(joiner.failure().ranks()).containsExactly(1, 3);
        }
        assertThat(late.failure()).hasMessageContaining("as rank 0 (since gone)");
    }

    @ConcurrentTest
    void aJoinTimesOutOnTheSystemClockToo() {
        Joiner alone =
                joiners.start(HazelcastDiscovery.using(client, new JoinSettings(job, 2, null, Duration.ofMillis(100))));

        assertThat(alone.failure()).isInstanceOf(CollectiveTimeoutException.class);
    }

    @ConcurrentTest
    void aProcessThatGaveUpLosesItsPlace() {
        Joiner first = join(2, 0, SHORT);
        advanceOnceWaiting(1, SHORT);
        assertThat(first.failure()).isInstanceOf(CollectiveTimeoutException.class);

        assertOneWorld(join(2, 0, LONG), join(2));
    }

    @ConcurrentTest
    void registrationsOfDeadProcessesNeitherCountNorConflict() {
        RendezvousStore store = new RendezvousStore(member, settings(2, null, LONG));
        store.register(Registration.initial(Joiners.record(1), settings(2, null, LONG)));
        store.register(Registration.initial(Joiners.record(2), settings(2, 1, LONG)));
        store.register(Registration.initial(Joiners.record(3), settings(5, null, LONG)));
        storeMap().set("damaged", new byte[] {1, 2, 3});

        assertOneWorld(join(2, 1, LONG), join(2));
    }

    @ConcurrentTest
    void aNewJobFollowsOneThatWasKilled() {
        registerDeadWorld();
        List<String> leases = List.copyOf(storeMap().keySet());
        assertThat(leases)
                .hasSize(3)
                .allSatisfy(key -> assertThat(storeMap().getEntryView(key).getTtl())
                        .isEqualTo(Timeouts.RENDEZVOUS_LEASE.toMillis()));
        Joiner first = join(2);
        Joiner second = join(2);

        leases.forEach(storeMap()::delete); // Hazelcast expires entries by its own clock.

        assertOneWorld(first, second);
    }

    @ConcurrentTest
    @Tag("slow")
    void hazelcastExpiresTheLeasesOfAKilledJob() {
        registerDeadWorld();

        assertOneWorld(join(2), join(2));
    }

    private void registerDeadWorld() {
        RendezvousStore store = new RendezvousStore(member, settings(2, null, LONG));
        Membership dead = new Membership(0, List.of(Joiners.record(1), Joiners.record(2)));
        store.propose(dead.members());
        for (MemberRecord rank : dead.members()) {
            store.register(Registration.initial(rank, settings(2, null, LONG)).assignedTo(dead.fingerprint()));
        }
    }

    @ConcurrentTest
    void newJobsFollowFinishedOnesOfTheSameName() {
        for (int size : new int[] {2, 3, 2}) {
            assertOneWorld(Stream.generate(() -> join(size)).limit(size).toArray(Joiner[]::new));
            joiners.close();
        }
    }

    @ConcurrentTest
    void surplusProcessesAreSparesForAsLongAsAnyRankRuns() {
        assertSparesOutlastTheLease(this::advanceInPolls);
    }

    @ConcurrentTest
    @Tag("soak")
    void renewalsKeepHazelcastFromExpiringARunningWorld() {
        assertSparesOutlastTheLease(time -> {
            ticker.setSpeed(1);
            await().atMost(LONG).pollDelay(time).until(() -> true);
        });
    }

    private void assertSparesOutlastTheLease(Consumer<Duration> passTime) {
        Joiner finished = join(2);
        Joiner running = join(2);
        assertOneWorld(finished, running);
        finished.discovery().close();
        Joiner free = join(2, null, SHORT);
        Joiner requesting = join(2, 1, SHORT);
        observer.awaitWaiting(2);
        passTime.accept(Timeouts.RENDEZVOUS_LEASE.plus(SHORT));

        assertThat(free.outcome()).isNotDone();
        assertThat(running.discovery().spares())
                .extracting(spare -> spare.member().incarnationId(), Spare::requestedRank)
                .containsExactlyInAnyOrder(
                        tuple(free.self().incarnationId(), null),
                        tuple(requesting.self().incarnationId(), 1));

        Membership offer = new Membership(1, List.of(running.self(), requesting.self()));
        assertThat(requesting.discovery().assignRank(offer)).isTrue();
        assertThat(requesting.membership()).isSameAs(offer);
        advanceInPollsUntil(() -> running.discovery().spares().size() == 1);
    }

    @ConcurrentTest
    void aProcessThatDoesNotFitARunningWorldIsRefused() {
        assertOneWorld(join(2), join(2));

        Joiner larger = join(3);
        // It is refused only once it has seen a rank renew its registration.
        await().until(() -> {
            ticker.advance(Timeouts.RENDEZVOUS_MAX_POLL.dividedBy(5));
            return larger.outcome().isDone();
        });

        assertThat(larger.failure())
                .hasMessageContaining("collectives.cluster.size is 3 here, but 2 in the running world");
    }

    @ConcurrentTest
    void aRecordBeyondTheLimitIsNeitherWrittenNorRead() {
        JoinSettings tight = new JoinSettings(job, 2, null, SHORT, Secret.NONE, LONG, 10);
        assertThat(joiners.start(HazelcastDiscovery.using(client, tight)).failure())
                .hasMessageContaining("collectives.limits.record-size");

        storeMap().set("huge", new byte[1 << 20]);
        Joiner reader = join(2, null, SHORT);
        advanceOnceWaiting(1, SHORT);
        assertThat(reader.failure()).hasMessageContaining("exceed collectives.limits.record-size: 1");
    }

    @ConcurrentTest
    void processesWithDifferentSecretsFormNoWorld() {
        Joiner ours = joiners.start(HazelcastDiscovery.using(
                client, new JoinSettings(job, 2, null, SHORT, Secret.of("ours"), LONG, 1000).with(ticker)));
        Joiner theirs = join(2);
        advanceOnceWaiting(2, SHORT);

        assertThat(ours.failure())
                .hasMessageContainingAll("1 of 2", "secret differs from this process's: " + theirs.process());
        assertOneWorld(theirs, join(2));
    }

    @ConcurrentTest
    void ofTooManyThatStartTogetherOnlyOneWorldForms() {
        List<Joiner> five = Stream.generate(() -> join(2, null, SHORT.multipliedBy(2)))
                .limit(5)
                .toList();
        await().until(() -> storeMap().keySet().size() == 5
                && five.stream().filter(joiner -> joiner.outcome().isDone()).count() == 2);
        observer.awaitWaiting(3);
        advanceInPollsUntil(() ->
                five.stream().anyMatch(joiner -> joiner.discovery().spares().size() == 3));
        advanceInPolls(SHORT.multipliedBy(2));

        assertThat(five).filteredOn(joiner -> joiner.outcome().isDone()).hasSize(2);

        assertOneWorld(five.stream().filter(joiner -> joiner.outcome().isDone()).toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void lostEntriesAreWrittenAgain() {
        Joiner waiting = join(2);
        awaitRegistrations(1);
        storeMap().clear();

        assertOneWorld(waiting, join(2));
    }

    @ConcurrentTest
    void aLivingRankOfAnotherReleaseIsNamed() {
        Joiner joiner = join(2);
        MemberRecord ours = Joiners.record(7);
        byte[] record = new MemberRecord(
                        ours.incarnationId(),
                        7,
                        ours.placement(),
                        ours.liveness(),
                        true,
                        Map.of(),
                        ours.ucxAddress(),
                        new Capabilities("9.0.0", 20, 24, "", List.of(), Map.of()))
                .encode();

        await().until(() -> {
            ticker.advance(Duration.ofMillis(100));
            storeMap()
                    .set(
                            "newer",
                            Secret.NONE.seal(new WireWriter()
                                    .bytes(record)
                                    .int64(ticker.nanos())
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
        awaitRegistrations(1);

        joiner.thread().interrupt();

        assertThat(joiner.failure()).hasMessageContaining("Interrupted");
        awaitRegistrations(0);
    }

    @ConcurrentTest
    void closingEndsTheWaitAndMayBeRepeated() {
        Joiner joiner = join(2);
        awaitRegistrations(1);

        joiner.discovery().close();
        joiner.discovery().close();

        assertThat(joiner.failure()).hasMessageContaining("Closed before");
    }

    @ConcurrentTest
    void aClosedDiscoveryDoesNotJoin() {
        Discovery discovery = HazelcastDiscovery.using(client, settings(2, null, LONG));
        discovery.close();

        assertThatThrownBy(() -> discovery.join(Joiners.record(1))).hasMessageContaining("Closed before");
    }

    @ConcurrentTest
    void theTimeoutHoldsWhileAClientIsCutOff() throws InterruptedException {
        HazelcastInstance lost = Loopback.startMember();
        HazelcastInstance orphan = Loopback.clientOf(lost);
        try {
            lost.getLifecycleService().terminate();

            CountDownLatch asked = new CountDownLatch(1);
            Joiner joiner = joiners.start(
                    HazelcastDiscovery.using(beforeGetMap(orphan, asked::countDown), settings(2, null, SHORT)));
            asked.await();
            ticker.advance(SHORT);

            assertThat(joiner.failure())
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
    void aConnectionThatBreaksAsTheStoreIsOpenedIsTriedAgain() {
        AtomicBoolean broken = new AtomicBoolean();
        HazelcastInstance flaky = beforeGetMap(client, () -> {
            if (!broken.getAndSet(true)) {
                throw new TargetDisconnectedException("Connection closed by the other side");
            }
        });

        assertOneWorld(joiners.start(HazelcastDiscovery.using(flaky, settings(2, null, LONG))), join(2));
        assertThat(broken).isTrue();
    }

    @ConcurrentTest
    void aHazelcastThatShutsDownFailsTheJoin() {
        HazelcastInstance stopping = Loopback.clientOf(member);
        Joiner joiner = joiners.start(HazelcastDiscovery.using(stopping, settings(2, null, LONG)));
        awaitRegistrations(1);

        stopping.shutdown();

        assertThat(joiner.failure()).hasMessageContaining("Hazelcast has shut down");
    }

    private Joiner join(int size) {
        return join(size, null, LONG);
    }

    private Joiner join(int size, Integer rank, Duration timeout) {
        return joiners.start(HazelcastDiscovery.using(client, settings(size, rank, timeout)));
    }

    private JoinSettings settings(int size, Integer rank, Duration timeout) {
        return new JoinSettings(job, size, rank, timeout).with(ticker);
    }

    private void advanceOnceWaiting(int processes, Duration time) {
        observer.awaitWaiting(processes);
        ticker.advance(time);
    }

    /** Lets time pass no faster than the waiting processes poll, so that none takes Hazelcast for stuck. */
    private void advanceInPolls(Duration time) {
        long end = ticker.nanos() + time.toNanos();
        advanceInPollsUntil(() -> ticker.nanos() - end >= 0);
    }

    private void advanceInPollsUntil(BooleanSupplier done) {
        await().atMost(LONG).until(() -> {
            observer.awaitRenewalAfter(() -> ticker.advance(Timeouts.RENDEZVOUS_MAX_POLL));
            return done.getAsBoolean();
        });
    }

    private static HazelcastInstance beforeGetMap(HazelcastInstance target, Runnable action) {
        return (HazelcastInstance) Proxy.newProxyInstance(
                HazelcastInstance.class.getClassLoader(),
                new Class<?>[] {HazelcastInstance.class},
                (_, method, arguments) -> {
                    if (method.getName().equals("getMap")) {
                        action.run();
                    }
                    try {
                        return method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private IMap<String, byte[]> storeMap() {
        return member.getMap(RendezvousStore.MAP_PREFIX + job);
    }

    private void awaitRegistrations(int count) {
        await().until(() -> storeMap().keySet().size() == count);
    }
}
