package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.hazelcast.rendezvous.StoreObserver;
import dev.collectives.internal.testing.FakeTicker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** Application contexts that stand for the processes of one job. Closing it closes them all. */
final class Contexts implements AutoCloseable {
    private static final Duration CLOCK_STEP = Duration.ofMillis(100);
    private static final int CLOCK_SPEED = 10;

    final int port = Loopback.freePorts();

    private final String name = "job-" + UUID.randomUUID();

    private final List<GenericApplicationContext> all = new ArrayList<>();
    private final HazelcastInstance sharedMember;
    private FakeTicker ticker;

    @ImportAutoConfiguration(CollectivesAutoConfiguration.class)
    static final class Starter {}

    /** Suits a test whose contexts all start their own members. */
    Contexts() {
        this(null);
    }

    /** Takes the running member in which the contexts of {@link #startRank} meet. Other jobs may use it too. */
    Contexts(HazelcastInstance sharedMember) {
        this.sharedMember = sharedMember;
    }

    /** Gives the contexts that are prepared from now on a clock that keeps real time until the test advances it. */
    FakeTicker useFakeTicker() {
        ticker = FakeTicker.running(1);
        return ticker;
    }

    /** Returns a context that is not yet refreshed, so that beans can be added. */
    GenericApplicationContext prepare(String... properties) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of("collectives.cluster.port=" + port)
                .and(properties)
                .applyTo(context);
        context.register(Starter.class);
        if (ticker != null) {
            context.getBeanFactory().registerSingleton("ticker", ticker);
        }
        all.add(context);
        return context;
    }

    /** Like {@link #prepare}, for a rank that meets the others in the shared member and so starts none. */
    GenericApplicationContext prepareRank(String... properties) {
        GenericApplicationContext context = prepare(properties);
        TestPropertyValues.of("collectives.cluster.name=" + name).applyTo(context);
        context.getBeanFactory().registerSingleton("hazelcast", sharedMember);
        return context;
    }

    GenericApplicationContext startRank(String... properties) {
        GenericApplicationContext context = prepareRank(properties);
        context.refresh();
        return context;
    }

    /** Waits until this many ranks wait in the shared member, and have seen each other. */
    void awaitWaiting(int ranks) {
        new StoreObserver(sharedMember, name).awaitWaiting(ranks);
    }

    /**
     * Makes the clock gain {@code time} at ten times its pace, in the background. Small steps let heartbeats keep
     * up, and let a wait that begins just after this call gain most of it too.
     */
    CompletableFuture<Void> fastForward(Duration time) {
        return CompletableFuture.runAsync(
                () -> {
                    for (long step = time.dividedBy(CLOCK_STEP); step > 0; step--) {
                        LockSupport.parkNanos(CLOCK_STEP.toNanos() / CLOCK_SPEED);
                        ticker.advance(CLOCK_STEP);
                    }
                },
                task -> new Thread(task).start());
    }

    /** Returns a context that has no Hazelcast of its own, so that as one of several ranks it starts a member. */
    GenericApplicationContext start(String... properties) {
        GenericApplicationContext context = prepare(properties);
        context.refresh();
        return context;
    }

    /** Returns each context's result of an allreduce that sums every rank's number plus one. */
    List<Integer> sums() {
        return onEach(context -> {
            CollectiveTemplate world = context.getBean(CollectiveTemplate.class);
            return world.allReduce(world.rank() + 1, ReduceOp.SUM);
        });
    }

    /** Runs on all open contexts at once, and returns the results in the order in which they were made. */
    <T> List<T> onEach(Function<ApplicationContext, T> body) {
        List<CompletableFuture<T>> results = all.stream()
                .filter(GenericApplicationContext::isActive)
                .map(context ->
                        CompletableFuture.supplyAsync(() -> body.apply(context), task -> new Thread(task).start()))
                .toList();
        return results.stream().map(CompletableFuture::join).toList();
    }

    static Health health(ApplicationContext context) {
        return context.getBean("collectivesHealthIndicator", HealthIndicator.class)
                .health();
    }

    static Health awaitHealth(ApplicationContext context, Status status) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> health(context), health -> health.getStatus().equals(status));
    }

    @Override
    public void close() {
        all.forEach(GenericApplicationContext::close);
    }
}
