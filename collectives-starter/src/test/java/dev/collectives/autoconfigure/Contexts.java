package dev.collectives.autoconfigure;

import static org.awaitility.Awaitility.await;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ReduceOp;
import dev.collectives.internal.hazelcast.Loopback;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
    final int port = Loopback.freePorts();

    private final List<GenericApplicationContext> all = new ArrayList<>();

    @ImportAutoConfiguration(CollectivesAutoConfiguration.class)
    static final class Starter {}

    /** Returns a context that is not yet refreshed, so that beans can be added. */
    GenericApplicationContext prepare(String... properties) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of("collectives.cluster.port=" + port)
                .and(properties)
                .applyTo(context);
        context.register(Starter.class);
        all.add(context);
        return context;
    }

    /** Gives a prepared context a member that other jobs may use too. */
    GenericApplicationContext meetIn(HazelcastInstance member, GenericApplicationContext context) {
        TestPropertyValues.of("collectives.cluster.name=job-" + port).applyTo(context);
        context.getBeanFactory().registerSingleton("hazelcast", member);
        return context;
    }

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
