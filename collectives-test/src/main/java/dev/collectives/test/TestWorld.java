package dev.collectives.test;

import static java.util.Objects.requireNonNull;

import dev.collectives.CollectiveTemplate;
import dev.collectives.internal.testing.RankThreads;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Runs several Spring application contexts in this JVM as one world, for testing your own beans. The contexts find each
 * other through Hazelcast on loopback. Close it, or mark its field {@code @AutoClose}.
 */
public final class TestWorld implements AutoCloseable {

    private static final ReentrantLock LOGGING = new ReentrantLock();

    private final Map<Integer, ConfigurableApplicationContext> contexts = new ConcurrentSkipListMap<>();
    private final int ranks;
    private volatile boolean closed;

    /** The code that a test runs with each rank's context. */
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

    /** Returns one rank's context, so that a test can inspect its beans. Make collective calls in {@link #call}. */
    public ConfigurableApplicationContext context(int rank) {
        return requireNonNull(contexts.get(Objects.checkIndex(rank, ranks)));
    }

    /**
     * Runs the body on all ranks at once, and returns the results in rank order. When a rank throws, the others are
     * interrupted and the first exception is rethrown here. A checked exception becomes the cause of an {@link
     * IllegalStateException}. An interrupted call breaks its group, so later tests need a new world. The time limit is
     * ten minutes.
     */
    public <T extends @Nullable Object> List<T> call(Computation<T> body) {
        return call(RankThreads.DEFAULT_LIMIT, body);
    }

    /**
     * Runs the body like {@link #call(Computation)}, with the given time limit. At the limit it throws an {@link
     * IllegalStateException} that has the stack trace of each unfinished rank.
     */
    public <T extends @Nullable Object> List<T> call(Duration limit, Computation<T> body) {
        return onEachRank(limit, rank -> body.call(context(rank)));
    }

    /** Closes the contexts at the same time, so that beans may make calls while they are destroyed. */
    @Override
    public void close() {
        closed = true;
        // A test that timed out leaves the thread interrupted, which would end the close early.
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

    /** Starts one context. It asks for the rank, which blocks until the world has formed. */
    private int startRank(int rank, Class<?> application, Map<String, String> settings) throws InterruptedException {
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

    /**
     * Boot sets up the JVM's single logging system before it initializes a context. Two threads must not do that at
     * once, so the lock is held until the first initializer runs.
     */
    private static ConfigurableApplicationContext run(Class<?> application, String[] arguments)
            throws InterruptedException {
        if (!LOGGING.tryLock(RankThreads.DEFAULT_LIMIT.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new IllegalStateException("Another context is stuck before its first initializer");
        }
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

    /**
     * Interrupts the other ranks as soon as one fails. An interrupt ends a call on any group, and also a join that can
     * never complete.
     */
    private <T extends @Nullable Object> List<T> onEachRank(Duration limit, RankThreads.Work<T> work) {
        return new RankThreads<T>(ranks, limit, Duration.ZERO).call(work);
    }
}
