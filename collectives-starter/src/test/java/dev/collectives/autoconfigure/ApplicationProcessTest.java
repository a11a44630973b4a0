package dev.collectives.autoconfigure;

import static dev.collectives.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.collectives.ConcurrentTest;
import dev.collectives.internal.hazelcast.Loopback;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Tests what shows only in a separate JVM: what it loads, what it prints, and whether it exits. */
class ApplicationProcessTest {
    private static final String TEST_JARS =
            "spring-boot-(hazelcast|health|test)|spring-test|jazzer|archunit|junit|assertj|byte-buddy";
    private static final String OPTIONAL_JARS = "spring-boot-actuator|micrometer-core|spring-shell";
    private static final String TWO = "-Dcollectives.cluster.size=2";

    private final int port = Loopback.freePorts();
    private final List<Process> processes = new ArrayList<>();

    @TempDir
    private Path folder;

    private record Run(Process process, Path log) {

        String output() throws IOException {
            return Files.readString(log);
        }

        String outputAfterExit(int status) throws IOException, InterruptedException {
            assertThat(process.waitFor(90, SECONDS)).as("exited%n%s", output()).isTrue();
            assertThat(process.exitValue()).as(output()).isEqualTo(status);
            return output();
        }
    }

    @AfterEach
    void killLeftovers() {
        processes.forEach(Process::destroyForcibly);
    }

    @ConcurrentTest
    void aWorldOfOneLoadsNeitherHazelcastNorUcx() throws Exception {
        Path loaded = folder.resolve("loaded.log");

        String output = start(SummingApplication.class, TEST_JARS, "-Xlog:class+load,library:file=" + loaded)
                .outputAfterExit(0);

        assertThat(output).contains("rank 0 has 1");
        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains(ManagedWorld.class.getName()))
                .filteredOn(line -> line.matches(".*( com\\.hazelcast\\.| org\\.openucx\\.|libuc[mpst]|libjucx).*"))
                .allMatch(line -> line.matches(".* com\\.hazelcast\\.core\\.HazelcastInstance .*"));
    }

    @ConcurrentTest
    @Tag("slow")
    void aKilledProcessIsReplacedAndAllExitQuietlyByReturningFromMain() throws Exception {
        String three = "-Dcollectives.cluster.size=3";
        String rankOne = "-Dcollectives.cluster.rank=1";
        Run killed = start(three, rankOne, "-Dlogging.level.com.hazelcast=debug");
        awaitOutput(killed, "is STARTED");
        Run survivor = start(three, "-Dcollectives.cluster.rank=0");
        awaitOutput(killed, "size:2");

        killed.process().destroyForcibly().waitFor();
        List<Run> ranks = List.of(survivor, start(three, rankOne), start(three));

        for (int rank = 0; rank < 3; rank++) {
            assertThat(ranks.get(rank).outputAfterExit(0))
                    .contains("rank %d has 6".formatted(rank))
                    .doesNotContain("Hazelcast", " WARN ", " ERROR ");
        }
    }

    @ConcurrentTest
    void noUsableUcxGetsOneMessage() throws Exception {
        assertOneMessage(start(TWO, "-Dcollectives.ucx.home=" + folder), "No usable UCX", "collectives.ucx.home");
    }

    @ConcurrentTest
    void anUnknownDeviceGetsOneMessageWithTheValidNames() throws Exception {
        assertOneMessage(start(TWO, "-Dcollectives.ucx.net-devices=nope0"), "'nope0'", "some of: .*\\blo\\b");
    }

    @ConcurrentTest
    void aFailedJoinGetsOneMessage() throws Exception {
        assertOneMessage(
                start(TimingOutApplication.class, TEST_JARS + "|" + OPTIONAL_JARS, TWO),
                "Only 1 of 2 ranks",
                "Start the missing processes");
    }

    private static void assertOneMessage(Run run, String cause, String fixPattern) throws Exception {
        assertThat(run.outputAfterExit(1))
                .containsOnlyOnce("APPLICATION FAILED TO START")
                .containsPattern("(?s)Description:.*" + cause + ".*Action:.*" + fixPattern)
                .doesNotContain("\tat ");
    }

    private static void awaitOutput(Run run, String text) {
        await().atMost(Duration.ofMinutes(1)).until(() -> run.output().contains(text));
    }

    /** Returns this JVM's class path without the jars whose artifact names start with a match of the pattern. */
    private static String classPathWithout(String artifacts) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*/(" + artifacts + ")[^/]*\\.jar"))
                .collect(joining(File.pathSeparator));
    }

    private Run start(String... options) throws IOException {
        return start(SummingApplication.class, TEST_JARS + "|" + OPTIONAL_JARS, options);
    }

    private Run start(Class<?> main, String jarsLeftOut, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dspring.backgroundpreinitializer.ignore=true",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-Dcollectives.cluster.port=" + port,
                "-cp",
                classPathWithout(jarsLeftOut)));
        command.addAll(List.of(options));
        command.add(main.getName());
        Path log = folder.resolve(processes.size() + ".log");
        processes.add(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start());
        return new Run(processes.getLast(), log);
    }
}
