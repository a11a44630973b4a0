package dev.collectives.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.process.probe.ServiceProbe;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Runs three web services as one world, and observes them over HTTP and from a terminal. */
@Tag("slow")
@Timeout(900)
@Isolated("It checks by how many milliseconds a rank is late")
class ServiceTest {
    private static final List<String> ENDPOINTS = List.of(
            "health",
            "info",
            "collectives",
            "flightrecorder",
            "flightrecorder?format=trace",
            "lanes",
            "protocols",
            "rcache",
            "topology",
            "prometheus");

    private final int port = Job.freePorts();
    private final List<RankProcess> ranks = new ArrayList<>();
    private final List<Http> servers = new CopyOnWriteArrayList<>();
    private final Queue<String> serverErrors = new ConcurrentLinkedQueue<>();
    private volatile boolean stopping;

    @AutoClose
    private final Job job = new Job(
            ServiceProbe.class,
            3,
            "spring.config.location=classpath:collectives-node.properties",
            "server.port=0",
            "spring.threads.virtual.enabled=true",
            "spring.mvc.async.request-timeout=3m",
            "server.tomcat.accept-count=2000",
            "collectives.cluster.secret=hush",
            "collectives.cluster.failure-timeout=60s");

    @Test
    void aSleepingASlowAndAStoppedRankAreNamedFromAnother(@TempDir Path home) throws Exception {
        startRanks(0, 1);
        assertThat(servers.getFirst()
                        .request("/actuator/health/readiness")
                        .join()
                        .statusCode())
                .isEqualTo(503);
        assertThat(servers.getFirst()
                        .request("/actuator/health/liveness")
                        .join()
                        .statusCode())
                .isEqualTo(200);
        assertThat(servers.getFirst().actuator("collectives").get("state").asString())
                .isEqualTo("forming");
        startRanks(2);
        Http asked = servers.getFirst();
        asked.await("/actuator/health/readiness", "^\\{.*\"status\":\"UP\"}$|^\\{\"status\":\"UP\"");
        ProcessBuilder attach = Commands.collectives("shell", "--members", "127.0.0.1:" + port);
        attach.environment().putAll(Map.of("COLLECTIVES_CLUSTER_SECRET", "hush", "XDG_STATE_HOME", home.toString()));

        try (PseudoTerminal shell = new PseudoTerminal(attach)) {
            shell.await("The world is whole in epoch 1");
            var sleeping = servers.get(1).request("/sleep/2");
            String absent = "rank 2 on host \\S+ has not entered allReduce \\d+ of group 'jobs' for \\d+ m?s";
            asked.await("/actuator/flightrecorder", "\"verdict\":\"" + absent);
            assertThat(shell.enter("flight\t")).containsPattern("Verdict: " + absent);
            assertThat(asked.actuator("collectives").at("/inFlight/0/call").asString())
                    .startsWith("allReduce");
            ranks.get(2).send("7");
            assertThat(sleeping.join().body()).isEqualTo("7");

            assertThat(asked.text("/dawdle/1")).isEqualTo("0");
            String late = "rank 1 arrives last in (9\\d|100)% of calls of group 'jobs', by [34]\\d ms";
            assertThat(servers.get(2).actuator("flightrecorder").get("verdict").asString())
                    .matches(late);
            assertThat(shell.enter("\u001bOA")).containsPattern(late);
            assertThat(asked.actuator("flightrecorder?format=trace").get("traceEvents"))
                    .anyMatch(event -> event.get("ph").asString().equals("X")
                            && event.get("pid").asInt() == 2);

            ranks.get(1).signal("STOP");
            String silent = "rank 1 on host \\S+ does not answer";
            assertThat(asked.actuator("flightrecorder").get("verdict").asString())
                    .containsPattern(silent);
            assertThat(shell.enter("flightrecorder")).containsPattern(silent);
            ranks.get(1).signal("CONT");
            assertThat(shell.exit()).isZero();
        }
        assertThat(home.resolve("collectives/history")).content().contains("flightrecorder");
        assertThat(asked.text("/actuator/prometheus"))
                .contains(Pattern.compile("collectives_\\w+")
                        .matcher(Files.readString(Commands.CHECKOUT.resolve("config/alerts.yml")))
                        .results()
                        .map(MatchResult::group)
                        .toList());
    }

    @Test
    void aThousandRequestsGetTheirOwnResultsAndPollingSurvivesALossAndTheShutdown() throws Exception {
        startRanks(0, 1, 2);
        List<Thread> pollers = IntStream.range(0, 3)
                .mapToObj(rank -> Thread.startVirtualThread(() -> poll(rank)))
                .toList();
        try {
            var answers = IntStream.range(0, 1000)
                    .mapToObj(value -> servers.get(value % 3).request("/sum/" + value))
                    .toList();
            assertThat(answers)
                    .map(answer -> answer.join().body())
                    .isEqualTo(IntStream.range(0, 1000)
                            .mapToObj(value -> String.valueOf(6 * value))
                            .toList());

            Http survivor = servers.getLast();
            var running = survivor.request("/sleep/0");
            survivor.await("/actuator/flightrecorder", "rank 0 on host \\S+ has not entered");
            var queued = survivor.request("/sum/2");
            ranks.getFirst().kill();
            assertThat(running.join().body()).contains("PeerFailedException", "rank 0");
            survivor.await("/actuator/health/collectives", "OUT_OF_SERVICE");
            startRanks(0);
            assertThat(queued.join().body()).isEqualTo("12");
            survivor.await("/actuator/collectives", "\"epoch\":2");

            stopping = true;
            for (RankProcess rank : ranks.subList(1, ranks.size())) {
                rank.signal("TERM");
                assertThat(rank.awaitExit()).isEqualTo(128 + 15);
            }
        } finally {
            pollers.forEach(Thread::interrupt);
        }
        assertThat(serverErrors).isEmpty();
    }

    private void poll(int rank) {
        for (int turn = 0; !Thread.currentThread().isInterrupted(); turn++) {
            String path = "/actuator/" + ENDPOINTS.get(turn % ENDPOINTS.size());
            HttpResponse<String> answer =
                    servers.get(rank).request(path).exceptionally(_ -> null).join();
            if (answer == null || (stopping && isRefusedByTomcat(answer))) {
                LockSupport.parkNanos(50_000_000);
            } else if (answer.statusCode() != 200 && !(answer.statusCode() == 503 && path.endsWith("health"))) {
                serverErrors.add("rank " + rank + " " + path + " " + answer.statusCode() + " " + answer.body());
            }
            // Without a pause, the pollers would take the cores from the replacement that is starting.
            LockSupport.parkNanos(Soak.ENABLED ? 0 : 20_000_000);
        }
    }

    /** Tomcat may refuse a request that races with its shutdown. It then sends its own page, where Spring would send JSON. */
    private static boolean isRefusedByTomcat(HttpResponse<String> answer) {
        return answer.statusCode() == 400 && answer.body().contains("<title>HTTP Status 400");
    }

    private void startRanks(int... numbers) throws IOException, InterruptedException {
        List<RankProcess> started = new ArrayList<>();
        for (int rank : numbers) {
            ProcessBuilder command = job.command("collectives.cluster.rank=" + rank);
            command.command()
                    .replaceAll(word -> word.startsWith("--collectives.cluster.port=")
                            ? "--collectives.cluster.port=" + port
                            : word);
            command.command().addAll(1, ClassCaches.forApp());
            started.add(job.start(Commands.onClassPath(command, _ -> Commands.APP + ":target/test-classes")));
        }
        ranks.addAll(started);
        for (int i = 0; i < numbers.length; i++) {
            Http server = new Http(Integer.parseInt(started.get(i).answer()));
            if (numbers[i] < servers.size()) {
                servers.set(numbers[i], server);
            } else {
                servers.add(server);
            }
        }
    }
}
