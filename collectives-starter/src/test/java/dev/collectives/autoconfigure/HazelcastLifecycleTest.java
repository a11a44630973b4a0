package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveTemplate;
import dev.collectives.ConcurrentTest;
import dev.collectives.internal.hazelcast.Loopback;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLockTarget;
import org.springframework.context.support.GenericApplicationContext;

/** Tests which Hazelcast a context uses and when it stops it. */
@ResourceLock(value = Loopback.JVM, mode = ResourceAccessMode.READ, target = ResourceLockTarget.CHILDREN)
class HazelcastLifecycleTest {
    private static final String TWO = "collectives.cluster.size=2";

    @AutoClose
    private final Contexts contexts = new Contexts();

    @Test
    @ResourceLock(Loopback.JVM) // It looks at all threads.
    void threeContextsReduceAndLeaveNothingRunning() {
        for (int i = 0; i < 3; i++) {
            contexts.start("collectives.cluster.size=3");
        }

        assertThat(contexts.sums()).containsExactly(6, 6, 6);

        contexts.close();
        assertThat(Hazelcast.getAllHazelcastInstances()).isEmpty();
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("collectives-")));
    }

    @ConcurrentTest
    void closingDuringTheJoinReleasesCallersAndThePort() {
        GenericApplicationContext alone = contexts.start(TWO);
        CompletableFuture<Void> call = CompletableFuture.runAsync(alone.getBean(CollectiveTemplate.class)::barrier);
        await().atMost(Duration.ofMinutes(1)).until(() -> embeddedMembers().size() == 1);

        alone.close();

        assertThatThrownBy(call::join).hasCauseInstanceOf(CollectiveException.class);
        assertThat(Loopback.isFree(contexts.port)).isTrue();
    }

    @ConcurrentTest
    void closingAtOnceLeavesNoMember() {
        contexts.start(TWO).close();

        assertThat(embeddedMembers()).isEmpty();
    }

    @ConcurrentTest
    void callsEndBeforeHazelcastStops() {
        GenericApplicationContext first = contexts.start(TWO);
        await().atMost(Duration.ofMinutes(1)).until(() -> embeddedMembers().size() == 1);
        HazelcastInstance member = embeddedMembers().iterator().next();
        contexts.start(TWO);
        assertThat(contexts.sums()).containsExactly(3, 3);
        CompletableFuture<Void> call = CompletableFuture.runAsync(first.getBean(CollectiveTemplate.class)::barrier);
        CompletableFuture<Throwable> callWhenHazelcastStopped = new CompletableFuture<>();
        member.getLifecycleService().addLifecycleListener(event -> {
            if (event.getState() == LifecycleState.SHUTTING_DOWN) {
                await().until(call::isDone);
                callWhenHazelcastStopped.complete(call.exceptionNow());
            }
        });

        first.close();

        assertThat(callWhenHazelcastStopped.getNow(null)).isInstanceOf(RuntimeException.class);
    }

    @ConcurrentTest
    void theApplicationsOwnMemberAndClientAreUsedAndLeftRunning() {
        HazelcastInstance member = Loopback.startMember();
        HazelcastInstance client = Loopback.clientOf(member);
        try {
            for (HazelcastInstance own : List.of(member, client)) {
                assertThat(WorldFactory.addressOf(own)).contains(Loopback.ADDRESS);
                startWith(own, TWO);
            }

            assertThat(contexts.sums()).containsExactly(3, 3);
            assertThat(embeddedMembers()).isEmpty();
            contexts.close();
            assertThat(client.getLifecycleService().isRunning()).isTrue();
            assertThat(member.getLifecycleService().isRunning()).isTrue();
        } finally {
            client.shutdown();
            member.shutdown();
        }
    }

    @ConcurrentTest
    void embeddedModePassesOverTheApplicationsOwn() {
        HazelcastInstance member = Loopback.startMember();
        try {
            startWith(member, TWO, "collectives.cluster.hazelcast=embedded");
            contexts.start(TWO);

            assertThat(contexts.sums()).containsExactly(3, 3);
            assertThat(member.getDistributedObjects()).isEmpty();
        } finally {
            member.shutdown();
        }
    }

    private Collection<HazelcastInstance> embeddedMembers() {
        return Loopback.membersInBlock(contexts.port).values();
    }

    private void startWith(Object bean, String... properties) {
        GenericApplicationContext context = contexts.prepare(properties);
        context.getBeanFactory().registerSingleton("own", bean);
        context.refresh();
    }
}
