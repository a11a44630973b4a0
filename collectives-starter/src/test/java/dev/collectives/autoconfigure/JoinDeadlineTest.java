package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.CollectiveWorld;
import dev.collectives.ConcurrentTest;
import dev.collectives.StandInResolver.SilentName;
import dev.collectives.internal.bootstrap.FixedDiscovery;
import dev.collectives.internal.bootstrap.StaticRendezvous;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.config.Property;
import dev.collectives.internal.config.PropertyValues;
import dev.collectives.internal.config.Settings;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.json.JacksonSupport;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.world.World;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.springframework.context.support.GenericApplicationContext;

/** Tests that neither a name server nor a stuck rank holds a join beyond its deadline. */
class JoinDeadlineTest {
    private static final String TWO = "collectives.cluster.size=2";

    @AutoClose
    private final Contexts contexts = new Contexts();

    @AutoClose
    private final SilentName name = new SilentName();

    private final String address = name.host + ":" + contexts.port;

    @ConcurrentTest
    void aLookupOfTheCoordinatorIsCutOff() {
        assertThatThrownBy(impatient(address)::join)
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContainingAll("No coordinator", "The lookup of " + name.host + " has not ended");
    }

    @ConcurrentTest
    void aLookupOfTheBindAddressIsCutOff() {
        assertThatThrownBy(impatient("127.0.0.1:" + contexts.port)
                        .property("collectives.cluster.bind-address", name.host)::join)
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("The lookup of " + name.host + " has not ended");
    }

    @ConcurrentTest
    void aLookupOfAMemberIsCutOff() {
        FakeTicker ticker = contexts.useFakeTicker();
        GenericApplicationContext context = contexts.start(TWO, "collectives.cluster.members=" + address);

        assertThat(failureOf(context, ticker, Duration.ofMinutes(3)))
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining(address + " (unknown host)");
    }

    @ConcurrentTest
    void aLookupOfTheCoordinatorIsCutOffInAContextToo() {
        assertThatThrownBy(() -> contexts.start(
                        TWO,
                        "collectives.cluster.rank=1",
                        "collectives.cluster.coordinator=" + address,
                        "collectives.cluster.join-timeout=200ms"))
                .rootCause()
                .isInstanceOf(CollectiveTimeoutException.class)
                .hasMessageContaining("The lookup of " + name.host + " has not ended");
    }

    @ConcurrentTest
    void theFirstBarrierAtACoordinatorHasWhatIsLeftOfTheJoinsTime() {
        name.resolve();
        FakeTicker ticker = contexts.useFakeTicker();
        GenericApplicationContext context = contexts.start(
                TWO,
                "collectives.cluster.rank=0",
                "collectives.cluster.coordinator=" + address,
                "collectives.cluster.failure-timeout=365d",
                "collectives.timeout=365d");
        Settings settings = new Settings(new PropertyValues().set(Property.SIZE, 2));
        StaticRendezvous rendezvous = StaticRendezvous.at(
                InetSocketAddress.createUnresolved(name.host, contexts.port),
                new JoinSettings(JoinSettings.DEFAULT.name(), 2, 1, Duration.ofMinutes(1)));

        try (World stuck =
                World.open(settings.world(Loopback.ADDRESS, List.of(), new JacksonSupport().codec(), _ -> {}))) {
            stuck.form(new FixedDiscovery(self -> {
                rendezvous.discovery().join(self);
                throw new CollectiveException("This rank stays away from the first barrier", List.of());
            }));

            assertThat(failureOf(context, ticker, Duration.ofSeconds(10)))
                    .isInstanceOf(CollectiveTimeoutException.class)
                    .hasMessageContaining("joining");
        }
    }

    private static CollectiveWorld.Builder impatient(String coordinator) {
        return CollectiveWorld.builder()
                .property("collectives.cluster.size", "2")
                .property("collectives.cluster.rank", "1")
                .property("collectives.cluster.coordinator", coordinator)
                .property("collectives.cluster.join-timeout", "200ms");
    }

    /** Advances the clock in steps until a call on the context's world has failed. */
    private static Throwable failureOf(GenericApplicationContext context, FakeTicker ticker, Duration step) {
        CompletableFuture<Void> call = CompletableFuture.runAsync(
                context.getBean(CollectiveTemplate.class)::barrier, task -> new Thread(task).start());
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            ticker.advance(step);
            return call.isDone();
        });
        return call.exceptionNow();
    }
}
