package dev.collectives.internal.hazelcast.member;

import static dev.collectives.Polling.await;
import static dev.collectives.internal.hazelcast.Joiners.assertOneWorld;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.spi.exception.PartitionMigratingException;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.internal.bootstrap.Discovery;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.hazelcast.Joiners.Joiner;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.hazelcast.rendezvous.HazelcastDiscovery;
import dev.collectives.internal.hazelcast.rendezvous.StoreObserver;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.time.Ticker;
import java.io.IOException;
import java.io.Serializable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLockTarget;

/** Tests ranks that each start their own Hazelcast member. */
@ResourceLock(value = Loopback.JVM, mode = ResourceAccessMode.READ, target = ResourceLockTarget.CHILDREN)
class EmbeddedMemberTest {
    private static final Duration LONG = Duration.ofSeconds(40);

    private final int port = Loopback.freePorts();
    private final Joiners joiners = new Joiners();

    @AfterEach
    void noMemberOutlivesItsDiscovery() {
        joiners.close();
        assertThat(members()).isEmpty();
    }

    @RepeatedTest(2)
    @Execution(ExecutionMode.CONCURRENT)
    void fourRanksThatStartTogetherAreNumberedOnceEach() {
        assertOneWorld(Stream.generate(() -> searching("job", 4)).limit(4).toArray(Joiner[]::new));
    }

    @Tag("soak")
    @RepeatedTest(20)
    @Execution(ExecutionMode.CONCURRENT)
    void fourRanksThatStartTogetherAreAlwaysNumberedOnceEach() {
        fourRanksThatStartTogetherAreNumberedOnceEach();
    }

    @ConcurrentTest
    void sevenRanksFindEachOtherWithoutAList() {
        assertOneWorld(Stream.generate(() -> searching("job", 7)).limit(7).toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void listedRanksMayStartInReverse() {
        Joiner last = listed(2, 3);
        awaitMembers(1);
        Joiner middle = listed(1, 3);
        awaitMembers(2);
        Joiner first = listed(0, 3);

        assertOneWorld(first, middle, last);
        assertThat(Stream.of(first, middle, last)
                        .map(joiner -> joiner.membership().rank()))
                .containsExactly(0, 1, 2);
    }

    @ConcurrentTest
    void theFounderMayBeLostAndReplaced() {
        Joiner founder = listed(0, 3);
        awaitMembers(1);
        Joiner survivor = listed(1, 3);
        awaitMembers(2);

        members().get(port).getLifecycleService().terminate();

        assertThat(founder.failure()).hasMessageContaining("Hazelcast has shut down");
        assertOneWorld(survivor, listed(2, 3), listed(0, 3));
    }

    @ConcurrentTest
    @Tag("slow")
    void aRankWhoseMemberShutsItselfDownStartsAnotherAndSeesSpares() {
        Joiner first = listed(0, 2);
        assertOneWorld(first, listed(1, 2));
        first.discovery().setSparesNeeded(true);

        // Hazelcast does the same when one of its threads finds the heap full.
        members().get(port).getLifecycleService().terminate();

        start("job", 2, port + 2, addresses(port, 2));
        await().atMost(LONG).until(() -> first.discovery().spares().size() == 1);
    }

    @ConcurrentTest
    void twoClustersMerge() {
        List<InetSocketAddress> all = addresses(port, 5);
        Joiner first = start("job", 5, port, all);
        Joiner second = start("job", 5, port + 1, all);
        awaitMembers(2);

        // These know nothing of the first two, so they start their own cluster.
        List<InetSocketAddress> rest = addresses(port + 2, 3);
        assertOneWorld(
                first,
                second,
                start("job", 5, port + 2, rest),
                start("job", 5, port + 3, rest),
                start("job", 5, port + 4, rest));
    }

    @Test
    @ResourceLock(Loopback.JVM) // It looks at all threads.
    void ranksThatAreNotListedMayStartBeforeTheOneThatIs() {
        List<InetSocketAddress> seed = addresses(port + 2, 1);
        Joiner first = start("job", 3, port, seed);
        Joiner second = start("job", 3, port + 1, seed);
        awaitProbing();

        assertOneWorld(first, second, start("job", 3, port + 2, seed));
    }

    @ConcurrentTest
    void ranksThatLeaveAtOnceDisturbNobody() {
        assertOneWorld(Stream.generate(() -> joiners.start(embedded("job", 4, port, List.of()), Discovery::close))
                .limit(4)
                .toArray(Joiner[]::new));
    }

    @ConcurrentTest
    void twoJobsShareTheSamePorts() {
        Joiner ours = searching("ours", 2);
        Joiner theirs = searching("theirs", 2);
        Joiner alsoOurs = searching("ours", 2);
        Joiner alsoTheirs = searching("theirs", 2);

        assertOneWorld(ours, alsoOurs);
        assertOneWorld(theirs, alsoTheirs);
    }

    @ConcurrentTest
    void aPortHeldBySomethingSilentIsPassedOver() throws IOException {
        try (ServerSocket _ = new ServerSocket(port, 50, Loopback.ADDRESS)) {
            assertOneWorld(searching("job", 2), searching("job", 2));
        }
    }

    @ConcurrentTest
    void aTimeoutNamesTheAddressThatNobodyCameFrom() {
        FakeTicker ticker = FakeTicker.running(1);
        Joiner first = listed(0, 3, ticker);
        listed(2, 3);
        awaitMembers(2);
        new StoreObserver(members().get(port), "job").awaitWaiting(2);

        ticker.advance(LONG);

        assertThat(first.failure())
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContainingAll(
                        "2 of 3", "Missing: rank 1.", "Nobody came from 127.0.0.1:%d.".formatted(port + 1));
    }

    @Test
    @ResourceLock(Loopback.JVM) // It looks at all threads.
    void closingWhileTheMemberWaitsItsTurnFreesItsPort() throws IOException {
        try (ServerSocket _ = new ServerSocket(port, 50, Loopback.ADDRESS)) {
            Joiner joiner = listed(1, 2);
            awaitProbing();

            joiner.discovery().close();

            assertThat(joiner.failure()).hasMessageContaining("Closed before");
            assertThat(Loopback.isFree(port + 1)).isTrue();
        }
    }

    @ConcurrentTest
    void aMemberIsRestrictedAndRefusesJavaObjects() throws IOException {
        searching("job", 2);
        awaitMembers(1);
        Config config = members().get(port).getConfig();
        JoinConfig join = config.getAdvancedNetworkConfig().getJoin();
        IMap<String, Object> map = members().get(port).getMap("test");
        map.set("retry", new PartitionMigratingException("Try again"));

        assertThat(join.getAutoDetectionConfig().isEnabled()).isFalse();
        assertThat(join.getMulticastConfig().isEnabled()).isFalse();
        assertThat(config.getProperty("hazelcast.phone.home.enabled")).isEqualTo("false");
        assertThatThrownBy(() -> map.set("serializable", new Serialized())).hasStackTraceContaining("is not allowed");
        assertThatThrownBy(() -> map.set("collection", new PriorityQueue<?>[] {new PriorityQueue<>()}))
                .hasStackTraceContaining("is not allowed");
        assertThat(map.get("retry")).isInstanceOf(PartitionMigratingException.class);
        assertThatThrownBy(() -> map.set("compact", new Plain(1))).hasStackTraceContaining("zero configuration");
        try (ServerSocket elsewhere = new ServerSocket(port, 1, InetAddress.ofLiteral("127.0.0.2"))) {
            assertThat(elsewhere.isBound()).isTrue();
        }
    }

    private record Serialized() implements Serializable {}

    private record Plain(int value) {}

    private Joiner searching(String worldName, int size) {
        return start(worldName, size, port, List.of());
    }

    private Joiner start(String worldName, int size, int ownPort, List<InetSocketAddress> members) {
        return joiners.start(embedded(worldName, size, ownPort, members));
    }

    /** Starts a process as the launcher does, with a rank and the list of all addresses. */
    private Joiner listed(int rank, int size) {
        return listed(rank, size, Ticker.SYSTEM);
    }

    private Joiner listed(int rank, int size, Ticker ticker) {
        return joiners.start(HazelcastDiscovery.embedded(
                new JoinSettings("job", size, rank, LONG).with(ticker),
                new MemberSettings(Loopback.ADDRESS, port + rank, addresses(port, size))));
    }

    private static Discovery embedded(String worldName, int size, int ownPort, List<InetSocketAddress> members) {
        return HazelcastDiscovery.embedded(
                new JoinSettings(worldName, size, null, LONG), new MemberSettings(Loopback.ADDRESS, ownPort, members));
    }

    private static List<InetSocketAddress> addresses(int first, int count) {
        return IntStream.range(first, first + count)
                .mapToObj(port -> InetSocketAddress.createUnresolved("127.0.0.1", port))
                .toList();
    }

    private static void awaitProbing() {
        await().until(() -> Thread.getAllStackTraces().values().stream()
                .flatMap(Stream::of)
                .anyMatch(frame -> frame.getMethodName().equals("takeTurn")));
    }

    private Map<Integer, HazelcastInstance> members() {
        return Loopback.membersInBlock(port);
    }

    private void awaitMembers(int count) {
        await().atMost(LONG).until(() -> members().size() == count);
    }
}
