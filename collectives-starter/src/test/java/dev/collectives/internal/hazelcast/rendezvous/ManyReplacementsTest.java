package dev.collectives.internal.hazelcast.rendezvous;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.collectives.BusyPools;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.hazelcast.rendezvous.RendezvousStore.StoreContents;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.wire.LivenessAddress;
import dev.collectives.internal.wire.MemberRecord;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Tests what a waiting process remembers of the processes that have come and gone. */
@Isolated
class ManyReplacementsTest {
    private static final int REPLACEMENTS = 1000;

    private final JoinSettings settings = new JoinSettings("job", 2, null, Duration.ofDays(1)).with(new FakeTicker());
    private final SplitBrainGuard guard = new SplitBrainGuard(settings);

    @Test
    void aSpareRemembersOnlyTheLatestRanksThatAreNotProvedDead() {
        Registration steady = unprovable();
        Registration latest = steady;
        for (int i = 0; i < REPLACEMENTS; i++) {
            latest = unprovable();
            guard.update(List.of(steady, latest));
        }

        assertThat(guard.update(List.of())).hasSizeLessThan(20).contains(steady, latest);
    }

    @Test
    void aForgottenRankStillForbidsANewWorldOnceAllOthersAreProvedDead() {
        Registration cutOff = unprovable();
        guard.update(List.of(cutOff));
        // These push it out of the guard's memory.
        List<Registration> later = Stream.generate(
                        () -> Registration.initial(Joiners.record(1), settings).assignedTo(1))
                .limit(20)
                .toList();
        guard.update(later);

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(guard.update(List.of())).containsExactly(cutOff));
    }

    @Test
    void aSpareForgetsADeadRankWhileTheApplicationIsBusy() throws InterruptedException {
        try (BusyPools _ = new BusyPools()) {
            guard.update(
                    List.of(Registration.initial(Joiners.record(1), settings).assignedTo(1)));

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> guard.update(List.of()).isEmpty());
        }
    }

    @Test
    void aJoinRemembersOnlyTheLatestProcessesThatCame() {
        JoinProgress progress = new JoinProgress(settings, Registration.initial(Joiners.record(0), settings));
        for (int pid = 1; pid <= REPLACEMENTS; pid++) {
            Registration other = Registration.initial(Joiners.record(pid), settings);
            progress.recordPoll(StoreContents.of(other), List.of(other), List.of(), List.of());
        }

        assertThat(progress).extracting("seen", MAP).hasSizeLessThan(20);
    }

    /** Returns a rank on the loopback of another network namespace, which a probe does not even try to reach. */
    private Registration unprovable() {
        MemberRecord near = Joiners.record(1);
        MemberRecord far = new MemberRecord(
                near.incarnationId(),
                near.pid(),
                near.placement(),
                new LivenessAddress("127.0.0.1", near.liveness().port(), "elsewhere"),
                true,
                near.agreed(),
                near.ucxAddress(),
                near.capabilities());
        return Registration.initial(far, settings).assignedTo(1);
    }
}
