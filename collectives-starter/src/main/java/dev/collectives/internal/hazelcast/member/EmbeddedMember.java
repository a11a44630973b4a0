package dev.collectives.internal.hazelcast.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.EndpointQualifier;
import dev.collectives.CollectiveException;
import dev.collectives.internal.bootstrap.JoinFailure;
import dev.collectives.internal.config.JoinSettings;
import java.net.BindException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A Hazelcast member that exists only to find the ranks. */
public final class EmbeddedMember implements HazelcastProvider {
    private static final int START_ATTEMPTS = 5;
    private static final Duration START_RETRY_DELAY = Duration.ofMillis(500);

    private final JoinSettings join;
    private final MemberSettings settings;
    private final SeedAddresses seeds;
    private final UnreachableSeeds unreachableSeeds;
    private volatile @Nullable HazelcastInstance instance;

    public EmbeddedMember(JoinSettings join, MemberSettings settings) {
        this.join = join;
        this.settings = settings;
        seeds = new SeedAddresses(settings, join.size());
        unreachableSeeds = new UnreachableSeeds(seeds, join.ticker());
    }

    @Override
    public HazelcastInstance open() throws InterruptedException {
        seeds.requireReachable();
        MemberLogBridge.silenceStaticLoggers();
        for (int attempt = 1; ; attempt++) {
            try {
                HazelcastInstance started = Hazelcast.newHazelcastInstance(
                        MemberConfig.of(join, settings, new MemberDiscoveryService(seeds, join.size(), join.ticker())));
                instance = started;
                return started;
            } catch (IllegalStateException refused) {
                // A cluster refuses new members while it merges with another.
                if (attempt == START_ATTEMPTS) {
                    throw refused;
                }
                Thread.sleep(START_RETRY_DELAY);
            } catch (HazelcastException e) {
                throw e.getCause() instanceof BindException cause ? cannotListen(cause) : e;
            }
        }
    }

    @Override
    public boolean canReopen() {
        return true;
    }

    @Override
    public String describeSearch() {
        return seeds.describe();
    }

    @Override
    public List<String> unreachableSeeds() throws InterruptedException {
        // One host has no partitions, but two clusters that have started together there could each fill a world.
        if (!settings.grows() && settings.members().stream().allMatch(seeds::isOnThisHost)) {
            return List.of();
        }
        return unreachableSeeds.find(requireNonNull(instance).getCluster().getMembers().stream()
                .map(member -> member.getSocketAddress(EndpointQualifier.MEMBER))
                .collect(Collectors.toSet()));
    }

    /**
     * Hazelcast cannot use daemon threads, so without this check an application would never exit by returning from
     * main.
     */
    @Override
    public boolean outlivesApplication() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        List<String> holders = Arrays.stream(threads, 0, root.enumerate(threads))
                .filter(thread -> !thread.isDaemon())
                .map(Thread::getName)
                .filter(name -> !name.startsWith(MemberConfig.THREAD_PREFIX))
                .toList();
        return holders.equals(List.of("DestroyJavaVM"));
    }

    /**
     * Terminates the member. A graceful shutdown would spend time on migrating entries that their owners write again
     * anyway.
     */
    @Override
    public void close() {
        HazelcastInstance running = instance;
        if (running != null) {
            running.getLifecycleService().terminate();
        }
    }

    private CollectiveException cannotListen(BindException cause) {
        return new JoinFailure(
                        "Hazelcast cannot listen on %s, ports %d to %d: %s."
                                .formatted(
                                        settings.address().getHostAddress(),
                                        settings.port(),
                                        settings.lastPort(join.size()),
                                        cause.getMessage()),
                        "Set collectives.cluster.port to a free port, and collectives.cluster.bind-address to an"
                                + " address of this host.")
                .toException(List.of(), cause);
    }
}
