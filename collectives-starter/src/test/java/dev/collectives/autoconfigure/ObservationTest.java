package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import dev.collectives.CollectiveTemplate;
import dev.collectives.CollectiveTimeoutException;
import dev.collectives.ReduceOp;
import dev.collectives.internal.config.WorldSettings;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.testing.FakeTicker;
import dev.collectives.internal.testing.LocalCluster;
import dev.collectives.ucx.UcxSettings;
import dev.collectives.ucx.UcxWorker;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.shell.core.InputReader;
import org.springframework.shell.core.command.Command;
import org.springframework.shell.core.command.CommandContext;
import org.springframework.shell.core.command.CommandRegistry;
import org.springframework.shell.core.command.DefaultCommandParser;
import org.springframework.shell.core.command.ParsedInput;

@ExtendWith(OutputCaptureExtension.class)
class ObservationTest {
    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    @Test
    void metersCountCallsBytesAndFailures() {
        ApplicationContext first = contexts.startRank("collectives.cluster.size=2");
        MeterRegistry meters = new SimpleMeterRegistry();
        first.getBean(MeterBinder.class).bindTo(meters);
        assertThat(meters.get("collectives.whole").gauge().value()).isZero();
        contexts.startRank("collectives.cluster.size=2");
        contexts.sums();
        contexts.sums();

        assertThat(meters.get("collectives.calls")
                        .tags("operation", "allReduce", "algorithm", "recursive-doubling")
                        .functionTimer()
                        .count())
                .isEqualTo(2);
        assertThat(meters.get("collectives.data")
                        .tag("operation", "allReduce")
                        .functionCounter()
                        .count())
                .isEqualTo(8);
        assertThat(meters.get("collectives.link")
                        .tags("link", "shared-memory", "direction", "sent")
                        .functionCounter()
                        .count())
                .isEqualTo(8);
        assertThat(meters.get("collectives.whole").gauge().value()).isOne();
        first.getBean(CollectiveTemplate.class).abort(new IllegalStateException());
        await().until(() -> meters.get("collectives.failures")
                        .tag("cause", "aborted")
                        .functionCounter()
                        .count()
                == 1);
    }

    @Test
    void aFailureLogsTheFlightRecordAndASlowCallIsAJfrEvent(@TempDir Path folder, CapturedOutput output)
            throws IOException {
        try (Recording recording = new Recording()) {
            recording.enable("dev.collectives.SlowCall");
            recording.start();
            FakeTicker ticker = FakeTicker.running(1);
            WorldSettings settings = new WorldSettings(Duration.ofMinutes(1), true, UcxSettings.LOOPBACK).with(ticker);
            LocalCluster.call(2, _ -> settings, rank -> {
                CollectiveTemplate world = rank.template();
                Thread.sleep(world.rank() * 500L);
                world.allReduce(1, ReduceOp.MAX);
                if (world.rank() == 0) {
                    assertThatThrownBy(world.withTimeout(Duration.ofMillis(1500))::barrier)
                            .isInstanceOf(CollectiveTimeoutException.class);
                } else {
                    Thread.sleep(50); // If rank 0 has not entered the barrier by then, its timeout passes in real time.
                    ticker.advance(Duration.ofMillis(1500));
                }
                await().until(() ->
                        output.getAll().contains("The flight record after group 'world' failed: rank 1 on host"));
                return true;
            });
            recording.dump(folder.resolve("calls.jfr"));
        }

        assertThat(output)
                .contains(
                        "The last calls of rank 0: #0 joining() by",
                        "#2 barrier() by",
                        "has not entered barrier 2 for");
        assertThat(RecordingFile.readAllEvents(folder.resolve("calls.jfr")))
                .anyMatch(event -> event.getString("signature").equals("allReduce(1 INT32, MAX)")
                        && event.getDuration("elapsed").toMillis() >= 20);
    }

    @Test
    void ucxLogsThroughSlf4j(CapturedOutput output) {
        UcxWorker.start(UcxSettings.LOOPBACK.withTransports("tcp", "pigeon")).close();

        assertThat(output.getAll()).containsPattern("WARN.* ucx .*'pigeon' is not available");
    }

    @Test
    void anApplicationsOwnShellGetsTheViewsButKeepsItsNames() throws Exception {
        GenericApplicationContext context = contexts.prepare("collectives.groups.odd\u001b[2J=");
        CommandRegistry registry = new CommandRegistry();
        registry.registerCommand(
                Command.builder().name("status").execute((Function<CommandContext, String>) _ -> "mine"));
        context.registerBean(CommandRegistry.class, () -> registry);
        context.refresh();

        assertThat(run(registry, "status")).isEqualTo("mine\n");
        assertThat(run(registry, "groups"))
                .contains("world", "odd", "No call is in flight")
                .doesNotContain("\u001b");
        assertThat(run(registry, "flightrecorder --json")).startsWith("{\"verdict\":\"no rank is stuck");
        assertThat(run(registry, "protocols --bytes lots")).startsWith("--bytes needs a size");
    }

    private static String run(CommandRegistry registry, String line) throws Exception {
        ParsedInput input = new DefaultCommandParser(registry).parse(line);
        StringWriter out = new StringWriter();
        registry.getCommandByName(input.commandName())
                .execute(new CommandContext(input, registry, new PrintWriter(out), new InputReader() {}));
        return out.toString();
    }
}
