package dev.collectives.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.BusyPools;
import dev.collectives.ClusterEvent;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ConcurrentTest;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.jobs.JobService;
import dev.collectives.internal.json.JacksonSupport;
import dev.collectives.internal.recovery.Recovery;
import dev.collectives.internal.testing.FakeTicker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** Tests the starter while the application keeps all virtual threads and the common pool from running. */
@Isolated
class BusyPoolsTest {
    private static final String TWO = "collectives.cluster.size=2";

    private static BusyPools busy;

    @AutoClose
    private final Contexts contexts = new Contexts();

    static final class Jobs {
        @Bean
        CollectiveJob<Integer, Integer> divide() {
            return (_, divisor) -> 6 / divisor;
        }
    }

    @BeforeAll
    static void occupyThePools() throws InterruptedException {
        busy = new BusyPools();
    }

    @AfterAll
    static void freeThePools() {
        busy.close();
    }

    @ConcurrentTest
    void jobsSucceedAndFail() {
        GenericApplicationContext alone = contexts.prepare();
        alone.registerBean(Jobs.class);
        alone.refresh();
        CollectiveJobs jobs = alone.getBean(CollectiveJobs.class);

        assertThat(jobs.submit("divide", 2, Integer.class))
                .succeedsWithin(Duration.ofMinutes(1))
                .isEqualTo(3);
        assertThatThrownBy(jobs.submit("divide", 0, Integer.class)::get)
                .hasRootCauseInstanceOf(ArithmeticException.class);
    }

    @ConcurrentTest
    void eventsArriveEvenAfterAListenerHasLeftAnInterruptAndAnError() throws InterruptedException {
        BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
        EventRelay relay = new EventRelay(event -> {
            heard.add(event);
            Thread.currentThread().interrupt();
            throw new OutOfMemoryError("from a listener");
        });
        relay.start();
        try {
            for (int epoch = 1; epoch <= 2; epoch++) {
                ClusterEvent event = new ClusterEvent.NewEpoch(epoch, 0, List.of());
                relay.accept(event);
                assertThat(heard.take()).isSameAs(event);
            }
        } finally {
            relay.stop();
        }
    }

    @ConcurrentTest
    @Tag("slow")
    void embeddedMembersFormAWorld() {
        contexts.start(TWO);
        contexts.start(TWO);
        assertThat(contexts.sums()).containsOnly(3);
    }

    @ConcurrentTest
    void aJobTimesOutOnAProcessThatDoesNotBecomeARank() {
        FakeTicker ticker = new FakeTicker();
        CompletableFuture<Recovery> formed = new CompletableFuture<>();
        GenericApplicationContext alone = contexts.prepare();
        alone.registerBean(Jobs.class);
        alone.refresh();
        WorldSettings settings = Settings.DEFAULT
                .world(Loopback.ADDRESS, List.of(), new JacksonSupport().codec(), _ -> {})
                .with(ticker);

        try (JobService service = new JobService(formed::join, settings, alone.getBean(JobBeans.class))) {
            CompletableFuture<Integer> job = service.jobs().submit("divide", 1, Integer.class);
            ticker.advance(settings.timeouts().join());

            assertThatThrownBy(job::get).hasCauseInstanceOf(CollectiveTimeoutException.class);
        }
    }
}
