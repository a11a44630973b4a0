package dev.collectives.internal.hazelcast.member;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.MemberLeftException;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.spi.impl.NodeEngineImpl;
import com.hazelcast.spi.impl.executionservice.ExecutionService;
import com.hazelcast.spi.impl.executionservice.impl.ExecutionServiceImpl;
import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.hazelcast.Joiners;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.hazelcast.rendezvous.HazelcastDiscovery;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@Isolated
@ExtendWith(OutputCaptureExtension.class)
class QuietEndTest {
    private final int port = Loopback.freePorts();

    @AutoClose
    private final Joiners joiners = new Joiners();

    private final CompletableFuture<Thread> worker = new CompletableFuture<>();

    @Test
    void aTaskThatTheClosingMemberRejectsIsNotPrinted(CapturedOutput output) throws InterruptedException {
        ExecutionServiceImpl executors = (ExecutionServiceImpl) startMember().getExecutionService();
        // The handler of a change of members does this, if the member closes at that moment.
        executors.execute(ExecutionService.SYSTEM_EXECUTOR, () -> {
            worker.complete(Thread.currentThread());
            while (!executors.getScheduledExecutorService().isShutdown()) {
                LockSupport.parkNanos(1_000_000);
            }
            var _ = executors.schedule(() -> {}, 1, TimeUnit.SECONDS);
        });
        worker.join();

        joiners.close();

        worker.join().join();
        assertThat(output).doesNotContain("Exception");
    }

    @Test
    void otherErrorsAreStillLogged(CapturedOutput output) throws InterruptedException {
        NodeEngineImpl member = startMember();
        member.getLogger("test").severe("Routine", new ExecutionException(new MemberLeftException("It has left")));
        member.getLogger("test").severe("Unforeseen", new IllegalArgumentException());
        member.getExecutionService().execute(ExecutionService.SYSTEM_EXECUTOR, () -> {
            worker.complete(Thread.currentThread());
            throw new ArithmeticException();
        });

        worker.join().join();
        assertThat(output).contains("Unforeseen", "ArithmeticException").doesNotContain("Routine");
    }

    private NodeEngineImpl startMember() {
        joiners.start(HazelcastDiscovery.embedded(
                new JoinSettings("job", 2, null, Duration.ofMinutes(1)),
                new MemberSettings(Loopback.ADDRESS, port, List.of())));
        HazelcastInstance member = await().atMost(Duration.ofMinutes(1))
                .until(() -> Loopback.membersInBlock(port).get(port), Objects::nonNull);
        return ((HazelcastInstanceProxy) member).getOriginal().node.getNodeEngine();
    }
}
