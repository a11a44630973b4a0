package dev.collectives.test;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.group.RankThreads;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Application contexts in this JVM that are one world, for testing your own beans. They meet in Hazelcast on loopback.
 * Close it, or mark its field {@code @AutoClose}.
 */
public final class TestWorld implements AutoCloseable {

    private static final ReentrantLock LOGGING = new ReentrantLock();

    private final Map<Integer, ConfigurableApplicationContext> contexts = new ConcurrentSkipListMap<>();
    private final int ranks;
    private volatile boolean closed;

    /** What a test does with each rank's context. */
    @FunctionalInterface
    public interface Computation<T extends @Nullable Object> {
        T call(ConfigurableApplicationContext context) throws Exception;
    }

    private TestWorld(int ranks) {
        this.ranks = ranks;
    }

    /**
     * Starts the contexts at the same time, so that beans may make calls while they initialize. A call's deadline is one
     * minute, and web servers take free ports, unless the properties say otherwise.
     *
     * @param application a {@code @SpringBootApplication}, or any configuration that enables auto-configuration
     * @param properties as {@code name=value}
     */
    public static TestWorld start(int ranks, Class<?> application, String... properties) {

        if (ranks < 1) {
            throw new IllegalArgumentException("A world needs at least one rank, but got " + ranks);
        }
        Map<String, String> settings = new LinkedHashMap<>(Map.of(
                "collectives.cluster.size",
                String.valueOf(ranks),
                "collectives.cluster.name",
                "test-" + UUID.randomUUID(),
                "collectives.cluster.port",
                String.valueOf(ThreadLocalRandom.current().nextInt(10_000, 30_000)),
                "collectives.cluster.members",
                "",
                "collectives.cluster.bind-address",
                "127.0.0.1",
                "collectives.timeout",
                "1m",
                "server.port",
                "0",
                "spring.main.banner-mode",
                "off"));
        Stream.of(properties)
                .map(property -> property.split("=", 2))
                .forEach(parts -> settings.put(parts[0], parts.length == 2 ? parts[1] : ""));
        TestWorld world = new TestWorld(ranks);
        try {
            world.onEachRank(RankThreads.DEFAULT_LIMIT, rank -> world.startRank(rank, application, settings));
            return world;
        } catch (RuntimeException | Error e) {
            world.close();
            throw e;
        }
    }

    /** The context of one rank, for looking at its beans. Make collective calls in {@link #call}. */
    public ConfigurableApplicationContext context(int rank) {
        return requireNonNull(contexts.get(Objects.checkIndex(rank, ranks)));
    }

    /**
     * Runs on all ranks at once, and returns the results in rank order. When a rank throws, the others are interrupted, and
     * what the first one threw is thrown here; a checked exception as the cause of an {@link IllegalStateException}. A call
     * that is interrupted breaks its group, so later tests need a new world. The time limit is ten minutes.
     */
    public <T extends @Nullable Object> List<T> call(Computation<T> body) {
        return call(RankThreads.DEFAULT_LIMIT, body);
    }

    /** The same with another time limit. At the limit, an {@link IllegalStateException} shows where each unfinished rank is. */
    public <T extends @Nullable Object> List<T> call(Duration limit, Computation<T> body) {
        return onEachRank(limit, rank -> body.call(context(rank)));
    }

    /** Closes the contexts at the same time, so that beans may make calls while they are destroyed. */
    @Override
    public void close() {
        closed = true;
        // After a test's timeout, the interrupt would cut the closing short.
        boolean interrupted = Thread.interrupted();
        try {
            onEachRank(RankThreads.DEFAULT_LIMIT, rank -> {
                Optional.ofNullable(contexts.get(rank)).ifPresent(ConfigurableApplicationContext::close);
                return true;
            });
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns its rank, and so not before the world has formed. */
    private int startRank(int rank, Class<?> application, Map<String, String> settings) {
        String[] arguments = Stream.concat(
                        settings.entrySet().stream().map(setting -> "--" + setting),
                        Stream.of("--collectives.cluster.rank=" + rank))
                .toArray(String[]::new);
        ConfigurableApplicationContext context = run(application, arguments);
        contexts.put(rank, context);
        if (closed) {
            context.close();
        }
        return context.getBean(CollectiveTemplate.class).rank();
    }

    /** Boot sets up the JVM's one logging system before it initializes a context, and two must not do so at once. */
    private static ConfigurableApplicationContext run(Class<?> application, String[] arguments) {
        LOGGING.lock();
        try {
            return new SpringApplicationBuilder(application)
                    .registerShutdownHook(false)
                    .initializers(_ -> unlockLogging())
                    .run(arguments);
        } finally {
            unlockLogging();
        }
    }

    private static void unlockLogging() {
        if (LOGGING.isHeldByCurrentThread()) {
            LOGGING.unlock();
        }
    }

    /** An interrupt ends any call, on whichever group, and also a join that can never be completed. */
    private <T extends @Nullable Object> List<T> onEachRank(Duration limit, RankThreads.Work<T> work) {
        return new RankThreads<T>(ranks, limit, Duration.ZERO).call(work);
    }
}
