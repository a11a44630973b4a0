package dev.collectives.internal.hazelcast.member;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.ListenerConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleListener;
import com.hazelcast.instance.impl.HazelcastInstanceImpl;
import com.hazelcast.internal.cluster.impl.TcpIpJoiner;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ElectionTimeoutTest {
    private final int port = Loopback.freePorts();
    private final List<Socket> connections = new CopyOnWriteArrayList<>();
    private final MemberLog log = new MemberLog();

    /** Hazelcast logs why an election has failed, so the test needs no clock. */
    @Test
    void aRequestForAVoteThatIsLostDoesNotHoldTheJoinUntilHazelcastsTimeout() throws IOException {
        CompletableFuture<HazelcastInstance> member;
        try (ServerSocket seed = new ServerSocket(port, 50, Loopback.ADDRESS)) {
            Thread.ofPlatform().daemon().start(() -> greetAndIgnore(seed));
            member = CompletableFuture.supplyAsync(this::startMember, task -> new Thread(task).start());
            await().atMost(Duration.ofMinutes(1)).until(log::awaitsVote);
        } finally {
            for (Socket connection : connections) {
                connection.close();
            }
        }

        member.join().getLifecycleService().terminate();

        assertThat(log.errors)
                .anyMatch(error -> error.toString().contains("has not voted"))
                .noneMatch(TimeoutException.class::isInstance);
    }

    private HazelcastInstance startMember() {
        JoinSettings join = new JoinSettings("job", 2, null, Duration.ofMinutes(1));
        MemberSettings settings = new MemberSettings(
                Loopback.ADDRESS, port + 1, List.of(InetSocketAddress.createUnresolved("127.0.0.1", port)));
        return Hazelcast.newHazelcastInstance(MemberConfig.of(
                        join, settings, new MemberDiscoveryService(new SeedAddresses(settings, 2), 2, join.ticker()))
                .addListenerConfig(new ListenerConfig(log)));
    }

    /** Passes for a member in a probe, and then loses every message, as a connection does that is closed at its other end. */
    private void greetAndIgnore(ServerSocket seed) {
        try {
            while (true) {
                Socket connection = seed.accept();
                connections.add(connection);
                connection.getOutputStream().write("HZC".getBytes(StandardCharsets.US_ASCII));
            }
        } catch (IOException closed) {
            // The test has closed the seed.
        }
    }

    private static final class MemberLog implements HazelcastInstanceAware, LifecycleListener {
        final List<Throwable> errors = new CopyOnWriteArrayList<>();
        private volatile HazelcastInstanceImpl instance;
        private volatile boolean starting;

        @Override
        public void setHazelcastInstance(HazelcastInstance hazelcast) {
            instance = (HazelcastInstanceImpl) hazelcast;
        }

        @Override
        public void stateChanged(LifecycleEvent event) {
            if (event.getState() == LifecycleEvent.LifecycleState.STARTING) {
                instance.getLoggingService()
                        .addLogListener(
                                Level.FINEST,
                                entry -> Optional.ofNullable(
                                                entry.getLogRecord().getThrown())
                                        .ifPresent(errors::add));
                starting = true;
            }
        }

        boolean awaitsVote() {
            return starting && ((TcpIpJoiner) instance.node.getJoiner()).isClaimingMastership();
        }
    }
}
