package dev.collectives.internal.cluster.hazelcast;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.HazelcastInstance;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Ports and Hazelcast instances for tests, none of which reaches anything that the test has not set up. */
public final class Loopback {
    public static final InetAddress ADDRESS = InetAddress.ofLiteral("127.0.0.1");

    /** More than the ports that a small world searches. */
    private static final int BLOCK = MemberSettings.SPARE_PORTS + 20;

    private Loopback() {}

    /** The first of a block of unused ports, below those that the kernel hands out. */
    public static int freePorts() {
        return ThreadLocalRandom.current()
                .ints(100, 10_000, 30_000)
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

    /** A member that stands alone, as an application might configure its own. */
    public static Config memberConfig() {
        Config config = new Config()
                .setClusterName("application")
                .setProperty("hazelcast.local.localAddress", ADDRESS.getHostAddress())
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.logging.type", "slf4j");
        JoinConfig join = config.getNetworkConfig().setPort(freePorts()).getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        return config;
    }

    public static HazelcastInstance clientOf(HazelcastInstance member) {
        int port = member.getCluster().getLocalMember().getAddress().getPort();
        ClientConfig config =
                new ClientConfig().setClusterName("application").setProperty("hazelcast.logging.type", "slf4j");
        config.getNetworkConfig()
                .addAddress(ADDRESS.getHostAddress() + ":" + port)
                .getAutoDetectionConfig()
                .setEnabled(false);
        return HazelcastClient.newHazelcastClient(config);
    }
}
