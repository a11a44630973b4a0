package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import com.sun.management.HotSpotDiagnosticMXBean;
import dev.collectives.CollectiveException;
import dev.collectives.CollectiveGroup;
import dev.collectives.CollectiveJob;
import dev.collectives.CollectiveJobs;
import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.SharedBuffer;
import dev.collectives.internal.actuate.CollectivesMetrics;
import dev.collectives.internal.actuate.Endpoints;
import dev.collectives.internal.hazelcast.Loopback;
import dev.collectives.internal.inspect.Inspector;
import dev.collectives.internal.inspect.ReportKind;
import dev.collectives.internal.inspect.ReportRequest;
import dev.collectives.internal.inspect.StatusReport;
import dev.collectives.internal.world.World;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** Tests that reports and closing end while something else waits without an end, and that they leave no thread. */
@Isolated
@Tag("slow")
class BoundedWaitsTest {
    private static final String NO_TIMEOUTS = "365d";

    @AutoClose("shutdown")
    private static final HazelcastInstance MEMBER = Loopback.startMember();

    @AutoClose
    private final Contexts contexts = new Contexts(MEMBER);

    @TempDir
    private Path folder;

    private final CompletableFuture<Void> hanging = new CompletableFuture<>();
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private final ReduceOp hang = ReduceOp.commutative("hang", (_, _, _, _) -> {
        hanging.complete(null);
        released.join();
    });

    @AfterEach
    void release() {
        released.complete(null);
    }

    @Test
    void whileAnOperatorHangsEveryReportAnswersAndTheContextCloses() throws IOException {
        Set<String> before = threadsInTheLibrary();
        GenericApplicationContext stuck = start("collectives.cluster.size=2");
        GenericApplicationContext other = start("collectives.cluster.size=2");
        CollectiveTemplate world = stuck.getBean(CollectiveTemplate.class);
        List<CollectiveGroup> groups = contexts.onEach(
                context -> context.getBean(CollectiveTemplate.class).split(0, 0));
        SharedBuffer buffer = world.allocate(DataType.INT32, 1);
        stuck.registerBean(SharedBuffer.class, () -> buffer);
        stuck.registerBean(CollectiveGroup.class, groups::getFirst);
        stuck.getBean(SharedBuffer.class);
        stuck.getBean(CollectiveGroup.class);
        CompletableFuture<Integer> call = inBackground(() -> world.allReduce(1, hang));
        var _ = inBackground(() ->
                other.getBean(CollectiveTemplate.class).allReduce(1, ReduceOp.commutative("hang", (_, _, _, _) -> {})));
        hanging.join();
        Set<String> beforePolls = threadsInTheLibrary();

        assertThat(Contexts.health(stuck).getDetails()).containsEntry("size", 2);
        MeterRegistry meters = new SimpleMeterRegistry();
        new CollectivesMetrics(stuck.getBean(World.class)).bindTo(meters);
        assertThat(meters.getMeters())
                .isNotEmpty()
                .allSatisfy(meter -> assertThat(meter.measure()).allMatch(value -> value.getValue() >= 0));
        assertThat(stuck.getBean(Endpoints.CollectivesEndpoint.class).read()).isInstanceOf(StatusReport.class);
        assertThat(all(endpoints(stuck))).containsOnly(Map.of("unavailable", Inspector.UNAVAILABLE));
        Inspector inspector = new Inspector(stuck.getBean(World.class));
        assertThat(all(Stream.of(ReportKind.values())
                        .map(view -> () -> new ReportRequest(view, Map.of())
                                        .render(inspector)
                                        .isPresent()
                                == (view == ReportKind.STATUS))))
                .containsOnly(true);
        awaitNoThreadsBut(beforePolls);

        world.abort(new IllegalStateException("The application ends"));
        stuck.close();
        assertThat(call).isNotDone();

        released.complete(null);
        other.close();
        awaitNoThreadsBut(before);
        assertThat(buffer.segment().scope().isAlive()).isFalse();
    }

    @Test
    void closingASpareEndsItsWaitsAndItsThreads() throws IOException {
        Set<String> before = threadsInTheLibrary();
        start("collectives.cluster.size=2");
        start("collectives.cluster.size=2");
        assertThat(contexts.sums()).containsOnly(3);
        GenericApplicationContext spare = start("collectives.cluster.size=2");
        CompletableFuture<Integer> rank = inBackground(spare.getBean(CollectiveTemplate.class)::rank);
        CompletableFuture<Integer> job = spare.getBean(CollectiveJobs.class).submit("rank", null, Integer.class);
        contexts.awaitWaiting(1);

        spare.close();

        assertThatThrownBy(rank::join).hasCauseInstanceOf(CollectiveException.class);
        assertThatThrownBy(job::join).isInstanceOf(CompletionException.class);
        contexts.close();
        awaitNoThreadsBut(before);
    }

    static final class Jobs {
        @Bean
        CollectiveJob<Void, Integer> rank() {
            return (world, _) -> world.rank();
        }
    }

    private GenericApplicationContext start(String size) {
        GenericApplicationContext context = contexts.prepareRank(
                size,
                "management.endpoints.web.exposure.include=*",
                "collectives.timeout=" + NO_TIMEOUTS,
                "collectives.cluster.join-timeout=" + NO_TIMEOUTS,
                "collectives.cluster.failure-timeout=" + NO_TIMEOUTS);
        context.registerBean(Jobs.class);
        context.refresh();
        return context;
    }

    private static Stream<Supplier<Object>> endpoints(GenericApplicationContext context) {
        return Stream.of(
                context.getBean(Endpoints.LanesEndpoint.class)::read,
                context.getBean(Endpoints.RcacheEndpoint.class)::read,
                context.getBean(Endpoints.TopologyEndpoint.class)::read,
                () -> context.getBean(Endpoints.ProtocolsEndpoint.class).read(null, null, null),
                () -> context.getBean(Endpoints.ProtocolsEndpoint.class).read(8L, null, null),
                () -> context.getBean(Endpoints.FlightRecorderEndpoint.class).read(null),
                () -> context.getBean(Endpoints.FlightRecorderEndpoint.class).read("trace"));
    }

    private static List<Object> all(Stream<Supplier<Object>> polls) {
        return polls.map(BoundedWaitsTest::inBackground).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(
                work, task -> Thread.ofPlatform().daemon().start(task));
    }

    private void awaitNoThreadsBut(Set<String> earlier) {
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(threadsInTheLibrary()).isSubsetOf(earlier));
    }

    /** Returns the ids and names of the threads that run the library's code. Only a dump shows virtual threads too. */
    private Set<String> threadsInTheLibrary() throws IOException {
        Path dump = folder.resolve(UUID.randomUUID() + ".txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        return Stream.of(Files.readString(dump).split("\n\n", -1))
                .filter(thread ->
                        thread.contains("dev.collectives.internal.") && !thread.contains("\"collectives-leaks\""))
                .map(thread -> thread.substring(0, thread.indexOf('"', thread.indexOf('"') + 1) + 1))
                .collect(Collectors.toSet());
    }
}
