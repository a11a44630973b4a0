package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.rendezvous.StoreObserver;
import dev.collectives.internal.testing.FakeTicker;
import java.time.Duration;
import java.util.Set;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** Runs {@link SummingApplication} on a clock that jumps to the join timeout once the process waits for others. */
public final class TimingOutApplication {
    private TimingOutApplication() {}

    public static void main(String[] args) {
        FakeTicker ticker = FakeTicker.running(1);
        Thread.ofPlatform().daemon().start(() -> {
            Set<HazelcastInstance> members = await().atMost(Duration.ofMinutes(1))
                    .until(Hazelcast::getAllHazelcastInstances, all -> !all.isEmpty());
            new StoreObserver(members.iterator().next(), JoinSettings.DEFAULT.name()).awaitWaiting(1);
            ticker.advance(JoinSettings.DEFAULT.timeout());
        });
        new SpringApplicationBuilder(SummingApplication.class)
                .initializers(context -> context.getBeanFactory().registerSingleton("ticker", ticker))
                .run(args);
    }
}
