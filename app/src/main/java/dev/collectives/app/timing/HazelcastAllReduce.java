package dev.collectives.app.timing;

import static java.util.Objects.requireNonNull;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** An allreduce on plain Hazelcast, as a baseline. Each rank puts its array into a queue for every other rank. */
final class HazelcastAllReduce implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int FIRST_PORT = 25_701;

    private final CollectiveTemplate world;
    private final HazelcastInstance hazelcast;
    private final List<IQueue<double[]>> incoming;
    private final List<IQueue<double[]>> outgoing;

    /** Rank 0 starts a member, and the others join it. */
    HazelcastAllReduce(CollectiveTemplate world) {
        this.world = world;
        String name = world.objects().broadcast(UUID.randomUUID().toString(), String.class, 0);
        HazelcastInstance first = world.rank() == 0 ? start(name, 0) : null;
        int port = world.allReduce(
                first == null
                        ? 0
                        : first.getCluster().getLocalMember().getAddress().getPort(),
                ReduceOp.MAX);
        hazelcast = first == null ? start(name, port) : first;
        world.barrier();
        List<Integer> others = IntStream.range(0, world.size())
                .filter(other -> other != world.rank())
                .boxed()
                .toList();
        incoming = others.stream()
                .map(other -> hazelcast.<double[]>getQueue(other + " to " + world.rank()))
                .toList();
        outgoing = others.stream()
                .map(other -> hazelcast.<double[]>getQueue(world.rank() + " to " + other))
                .toList();
    }

    /** Sums {@code in} over all ranks into {@code out}. Both must wrap whole arrays of doubles. */
    void sum(TypedBuffer in, TypedBuffer out) {
        double[] own = (double[]) in.segment().heapBase().orElseThrow();
        double[] sums = (double[]) out.segment().heapBase().orElseThrow();
        outgoing.forEach(queue -> queue.add(own));
        System.arraycopy(own, 0, sums, 0, own.length);
        try {
            for (IQueue<double[]> queue : incoming) {
                double[] theirs = requireNonNull(queue.poll(1, TimeUnit.MINUTES), "No array came in a minute");
                Arrays.setAll(sums, i -> sums[i] + theirs[i]);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        world.barrier();
        hazelcast.getLifecycleService().terminate();
    }

    /** Starts a member that stays on loopback. Queues get no backups, which would only slow the baseline. */
    private static HazelcastInstance start(String name, int firstPort) {
        Config config = new Config()
                .setClusterName(name)
                .setProperty("hazelcast.local.localAddress", LOOPBACK)
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.logging.type", "none")
                .setProperty("hazelcast.wait.seconds.before.join", "0");
        config.getQueueConfig("default").setBackupCount(0);
        JoinConfig join = config.getNetworkConfig().setPort(FIRST_PORT).getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        join.getTcpIpConfig()
                .setEnabled(true)
                .setConnectionTimeoutSeconds(1)
                .addMember(LOOPBACK + ":" + (firstPort == 0 ? FIRST_PORT : firstPort));
        return Hazelcast.newHazelcastInstance(config);
    }
}
