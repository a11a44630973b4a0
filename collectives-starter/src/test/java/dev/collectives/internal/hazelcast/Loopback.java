package dev.collectives.internal.hazelcast;

import static dev.collectives.Polling.await;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import dev.collectives.internal.hazelcast.member.MemberSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Provides ports and Hazelcast instances that reach nothing but what the test has set up. */
public final class Loopback {
    public static final InetAddress ADDRESS = InetAddress.ofLiteral("127.0.0.1");

    /** A test takes this lock to run alone, in a class whose other tests run concurrently. */
    public static final String JVM = "jvm";

    /** A block has more ports than a small world searches. */
    private static final int BLOCK = MemberSettings.SPARE_PORTS + 20;

    /** The blocks lie below the kernel's ephemeral ports. */
    private static final int FIRST_PORT = 10_000;

    private static final int BLOCKS = 20_000 / BLOCK;

    /** Blocks are handed out in turn, so that concurrent tests never share one. */
    private static final AtomicInteger NEXT_BLOCK =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(BLOCKS));

    private Loopback() {}

    /** Returns the first port of an unused block. */
    public static int freePorts() {
        return IntStream.generate(() -> FIRST_PORT + NEXT_BLOCK.getAndIncrement() % BLOCKS * BLOCK)
                .limit(BLOCKS)
                .filter(first -> IntStream.range(first, first + BLOCK).allMatch(Loopback::isFree))
                .findFirst()
                .orElseThrow();
    }

    public static boolean isFree(int port) {
        try (ServerSocket _ = new ServerSocket(port, 1, ADDRESS)) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Returns the members of this JVM that listen in the block from {@code port} up, by port. */
    public static Map<Integer, HazelcastInstance> membersInBlock(int port) {
        Map<Integer, HazelcastInstance> members = new HashMap<>();
        // Listing waits for the other tests' members that are starting, and throws if a cluster refuses one.
        for (HazelcastInstance member : await().atMost(Duration.ofMinutes(1))
                .ignoreException(IllegalStateException.class)
                .until(Hazelcast::getAllHazelcastInstances, _ -> true)) {
            try {
                members.put(member.getCluster().getLocalMember().getAddress().getPort(), member);
            } catch (HazelcastInstanceNotActiveException e) {
                // Another test has just shut it down.
            }
        }
        members.keySet().removeIf(other -> other < port || other >= port + BLOCK);
        return members;
    }

    /** Configures a single member, as an application might configure its own. */
    public static Config memberConfig() {
        Config config = new Config()
                .setClusterName("application")
                .setProperty("hazelcast.local.localAddress", ADDRESS.getHostAddress())
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.logging.type", "slf4j")
                .setProperty("hazelcast.partition.count", "7");
        config.getMetricsConfig().setEnabled(false); // They take long to start.
        JoinConfig join = config.getNetworkConfig().setPort(freePorts()).getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        return config;
    }

    public static HazelcastInstance startMember() {
        return Hazelcast.newHazelcastInstance(memberConfig());
    }

    public static HazelcastInstance clientOf(HazelcastInstance member) {
        int port = member.getCluster().getLocalMember().getAddress().getPort();
        ClientConfig config =
                new ClientConfig().setClusterName("application").setProperty("hazelcast.logging.type", "slf4j");
        config.getMetricsConfig().setEnabled(false);
        config.getNetworkConfig()
                .addAddress(ADDRESS.getHostAddress() + ":" + port)
                .getAutoDetectionConfig()
                .setEnabled(false);
        return HazelcastClient.newHazelcastClient(config);
    }
}
