package dev.collectives;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import dev.collectives.internal.engine.p2p.HeaderFuzzer;
import dev.collectives.internal.hazelcast.rendezvous.RegistrationFuzzer;
import dev.collectives.internal.wire.FrameFuzzer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs Jazzer on the decoders. The heap is small, so a decoder that allocates by an unchecked length fails. {@code
 * -Dfuzz.runs} sets the number of inputs.
 */
@Tag("slow")
class FuzzTest {
    private static final int RUNS =
            Integer.getInteger("fuzz.runs", Boolean.getBoolean("tests.soak") ? 300_000 : 50_000);

    @ParameterizedTest
    @Execution(ExecutionMode.CONCURRENT)
    @ValueSource(classes = {FrameFuzzer.class, RegistrationFuzzer.class, HeaderFuzzer.class})
    @Timeout(1800)
    void badBytesGiveACleanErrorInBoundedMemory(Class<?> target, @TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx96m",
                        "-cp",
                        classPath(),
                        Jazzer.class.getName(),
                        "--target_class=" + target.getName(),
                        "--instrumentation_includes=dev.collectives.**",
                        "--trace=cmp:div",
                        "-seed=1",
                        "-runs=" + RUNS,
                        "-max_len=1024",
                        "-len_control=0",
                        "-timeout=30",
                        // The heap size is the only limit, because libFuzzer's would count the peak memory of the
                        // parent process.
                        "-rss_limit_mb=0",
                        "-use_value_profile=1")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = jazzer.waitFor();
            String output = Files.readString(log, StandardCharsets.ISO_8859_1);
            System.out.println(
                    output.lines().filter(line -> line.contains("DONE")).toList());
            assertThat(status).as(output).isZero();
            assertThat(output).contains("Instrumented dev.collectives.internal", "Done " + RUNS + " runs");
        } finally {
            jazzer.destroyForcibly();
        }
    }

    /**
     * Leaves out most jars. Jazzer reads the whole class path, which is slow, and Spring and Hazelcast would not fit
     * its heap.
     */
    private static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> !entry.endsWith(".jar")
                        || entry.matches(".*/(ucx-bridge|cuda-bridge|collectives-core|jazzer|assertj|slf4j-api)[^/]*"))
                .collect(joining(":"));
    }
}
