package dev.collectives.process;

import static dev.collectives.process.Commands.CHECKOUT;
import static dev.collectives.process.Commands.collectives;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The commands for GPU memory, on the stand-in for CUDA's driver. */
@Timeout(600)
@Tag("slow")
class DeviceBenchTest {
    @TempDir
    static Path standIn;

    @BeforeAll
    static void buildTheStandIn() throws Exception {
        Path source = CHECKOUT.resolve("collectives-test/src/test/c/cuda_stand_in.c");
        Run.toEnd(Commands.plain(
                        "gcc",
                        "-shared",
                        "-fPIC",
                        source.toString(),
                        "-o",
                        standIn.resolve("libcuda.so.1").toString()))
                .succeeded();
    }

    private static Run.Result withDriverIn(Path folder, String... arguments) throws Exception {
        ProcessBuilder command = collectives(arguments);
        command.environment().put("LD_LIBRARY_PATH", folder.toString());
        command.environment().put("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1");
        return Run.toEnd(command);
    }

    @Test
    void theCheckPasses() throws Exception {
        Run.Result result =
                withDriverIn(standIn, "bench", "--check-device", "--no-vectors").succeeded();

        assertThat(result.out()).containsPattern("All \\d{3} cases on device memory are right");
        assertThat(result.err()).doesNotContain("CUDA stand-in");
    }

    @Test
    void theBenchmarkAlsoTimesThePlainWay() throws Exception {
        Run.Result result =
                withDriverIn(standIn, "bench", "--memory=device", "--bytes=16KB", "--format=plain", "--no-vectors");

        assertThat(result.succeeded().out()).containsPattern("allreduce 16384 \\S+\nallreduce-copied 16384 \\S+\n");
    }

    @Test
    void theDoctorNamesTheDevices() throws Exception {
        assertThat(withDriverIn(standIn, "doctor").out()).contains("13.0: Stand-in 0 at 0000:a0:00.0 with 16384 MiB");
    }

    /** The empty file hides a real driver from the loader. */
    @Test
    void withoutADriverTheCheckSaysSo(@TempDir Path folder) throws Exception {
        Files.createFile(folder.resolve("libcuda.so.1"));

        assertThat(withDriverIn(folder, "bench", "--check-device").err())
                .contains("CUDA's driver is missing")
                .doesNotContain("\tat ");
    }
}
